from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial"), ("annotations", "0003_derive_work_status")]

    operations = [
        # Existing rows get False, and new ones True.
        migrations.AddField("adjudication", "is_verified", models.BooleanField(default=False)),
        migrations.AlterField("adjudication", "is_verified", models.BooleanField(default=True)),
    ]
