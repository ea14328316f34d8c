from typing import Any

from django.db import migrations


def delete_german_outcomes(apps: Any, schema_editor: Any) -> None:
    """They ignored the capital of "Sie", and are computed again on demand. Cases and judgements stay."""
    apps.get_model("translation", "Outcome").objects.filter(system__language="de").delete()


class Migration(migrations.Migration):
    dependencies = [("translation", "0003_sources_and_decisions")]

    operations = [migrations.RunPython(delete_german_outcomes, migrations.RunPython.noop)]
