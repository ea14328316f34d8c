from django.urls import path

from annotator.people.views import members, signup
from annotator.people.views.password_reset import SetPasswordView

urlpatterns = [
    path("projects/<int:project_id>/people/", members.members_page, name="members"),
    path("members/<int:membership_id>/", members.change_member, name="change-member"),
    path("members/<int:membership_id>/remove/", members.remove_member, name="remove-member"),
    path("invitations/<int:invitation_id>/withdraw/", members.revoke_invitation, name="withdraw-invitation"),
    path("accounts/", members.accounts_page, name="accounts"),
    path("accounts/<int:user_id>/", members.change_account, name="change-account"),
    path("accounts/<int:user_id>/password-link/", members.password_link_page, name="password-link"),
    path("password/<uidb64>/<token>/", SetPasswordView.as_view(), name="set-password"),
    path("join/<secret>/", signup.invitation_page, name="invitation"),
    path("sso/", signup.start_single_sign_on, name="sso-start"),
    path("sso/return/", signup.finish_single_sign_on, name="sso-return"),
]
