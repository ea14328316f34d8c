from django.urls import path

from annotator.schemes.views import guidelines, preview, schemes

urlpatterns = [
    path("projects/<int:project_id>/schemes/", schemes.scheme_list, name="schemes"),
    path("projects/<int:project_id>/schemes/new/", schemes.new_scheme, name="new-scheme"),
    path(
        "projects/<int:project_id>/schemes/<int:scheme_id>/level/", schemes.scheme_level, name="scheme-level"
    ),
    path(
        "projects/<int:project_id>/schemes/previews/<int:job_id>/", preview.job_preview, name="scheme-preview"
    ),
    path("schemes/<int:scheme_id>/", schemes.scheme_page, name="scheme"),
    path("schemes/<int:scheme_id>/default/", schemes.make_default, name="default-scheme"),
    path("schemes/<int:scheme_id>/delete/", schemes.delete_scheme, name="delete-scheme"),
    path("schemes/<int:scheme_id>/roles/", schemes.roles_page, name="scheme-roles"),
    path("schemes/<int:scheme_id>/move/", schemes.move_page, name="move-documents"),
    path("schemes/<int:scheme_id>/attributes/new/", schemes.attribute_page, name="new-attribute"),
    path("schemes/<int:scheme_id>/attributes/<int:at>/", schemes.attribute_page, name="attribute"),
    path("projects/<int:project_id>/guidelines/", guidelines.guidelines_page, name="guidelines"),
    path("projects/<int:project_id>/guidelines/edit/", guidelines.edit_guidelines, name="edit-guidelines"),
]
