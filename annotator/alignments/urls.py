from django.urls import include, path

from annotator.alignments import views

pair_patterns = [
    path("", views.show_group_to_check, name="alignment"),
    path("groups/", views.list_groups, name="alignment-groups"),
    path("correct/", views.correct_groups, name="alignment-correct"),
    path("again/", views.realign, name="alignment-again"),
    path("words/", views.manage_word_links, name="alignment-words"),
    path("words/align/", views.align_words, name="alignment-align-words"),
    path("words/remove/", views.remove_imported_links, name="alignment-remove-imported"),
    path("download/", views.download_alignment, name="alignment-download"),
]

urlpatterns = [path("alignments/<int:source_id>/<int:target_id>/", include(pair_patterns))]
