from django.urls import include, path

from annotator.analysis.views import metrics, reader, search

project_patterns = [
    path("", metrics.show_statistics, name="analysis"),
    path("genres/", metrics.edit_genres, name="genres"),
    path("across/", metrics.show_language_comparison, name="across"),
    path("across/align/", metrics.start_word_alignment, name="across-align"),
    path("consistency/", metrics.show_consistency, name="consistency"),
    path("concordance/", search.show_concordance, name="concordance"),
    path("concordance/relabel/", search.relabel_results, name="relabel"),
    path("relabellings/", search.list_relabellings, name="relabellings"),
    path("relabellings/<int:relabelling_id>/undo/", search.undo_relabelling, name="undo-relabelling"),
]

urlpatterns = [
    path("projects/<int:project_id>/analysis/", include(project_patterns)),
    path("reader/<int:source_id>/<int:target_id>/", reader.show_reader, name="reader"),
    path("reader/<int:source_id>/<int:target_id>/links/", reader.save_word_links, name="reader-correct"),
]
