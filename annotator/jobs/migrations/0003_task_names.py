from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_cancellation"),
    ]

    operations = [
        migrations.RenameField(model_name="job", old_name="work", new_name="task_name"),
        migrations.RenameField(model_name="job", old_name="alive_at", new_name="heartbeat_at"),
    ]
