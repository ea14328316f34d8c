from secrets import token_urlsafe

from django.contrib.auth.forms import PasswordChangeForm
from django.core.exceptions import ValidationError
from django.utils.crypto import get_random_string

from annotator.accounts.models import User
from annotator.accounts.secrets import hash_secret
from corpus.errors import InputError


def get_or_create_user(name: str) -> User:
    """Return the account with this name in any letter case. A new account has no password."""
    if user := User.objects.filter(username__iexact=name).first():
        return user
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise InputError(f"{name!r} cannot name an account: use letters, digits and @.+-_") from error
    return User.objects.create_user(name)


def set_random_password(user: User) -> str:
    """Set a random password, and return it."""
    password = get_random_string(16, "abcdefghjkmnpqrstuvwxyz23456789")
    user.set_password(password)
    user.save(update_fields=["password"])
    return password


def save_new_password(form: PasswordChangeForm) -> User:
    """The form's own `save` writes every column, which would undo a concurrent change of rights."""
    user = form.save(commit=False)
    user.save(update_fields=["password"])
    return user


def create_first_admin() -> dict[str, str]:
    """Create an admin if the site has none. Return its password by username, or an empty dict."""
    if User.objects.filter(is_superuser=True).exists():
        return {}
    # Never promote an annotator who happens to be called admin.
    username = "admin"
    while User.objects.filter(username__iexact=username).exists():
        username += "_"
    return {username: set_random_password(User.objects.create_superuser(username))}


def create_api_token(user: User, name: str) -> str:
    """Create a token, and return its secret. Only the digest is stored."""
    secret = token_urlsafe(32)
    user.api_tokens.create(name=name, digest=hash_secret(secret))
    return secret
