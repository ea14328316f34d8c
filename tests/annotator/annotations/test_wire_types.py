from django.core.management import call_command


def test_the_typescript_declarations_are_up_to_date():
    # Raises CommandError if the committed file differs from the generated one.
    assert call_command("generate_wire_types", "--check") is None
