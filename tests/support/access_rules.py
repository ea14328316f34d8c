"""Who may use each URL. A URL that is missing here fails the tests."""

from django.core.files.uploadedfile import SimpleUploadedFile

from corpus.translation.categories import CATEGORIES

# Each role may do all that those before it may. An outsider leads another project; a colleague
# annotates in this one; the owner is the annotator whose annotation, token and so on the URL names.
ROLES = ("anonymous", "outsider", "colleague", "owner", "lead", "admin")

MINIMUM_ROLES = {
    "anonymous": "sign-in sign-out set-password invitation sso-start sso-return health",
    "outsider": """
        home projects new-project account bin api-docs api-schema api-project-list api-member-list
        api-text-list api-document-list api-annotation-list api-assignment-list api-assignment-spread
        api-bin-list api-job-list api-scheme-list api-account-password api-token-list api-invitation-list
    """,
    "colleague": """
        document guidelines mt-queue mt-case api-project-detail api-project-guidelines api-document-detail
        api-document-begin api-document-tokens
    """,
    "owner": """
        annotation annotation-content annotation-changes annotation-edits annotation-finish annotation-history
        annotation-steps-back annotation-translation annotation-caught-up suggestions practice revoke-token
        api-annotation-detail api-annotation-edits api-annotation-finish api-annotation-markables
        api-token-detail
    """,
    "lead": """
        project project-settings text questions delete-project delete-text restore destroy
        members change-member remove-member withdraw-invitation password-link
        assignments spread unassign reopen job job-progress job-result job-retry
        join-texts api-transfer-join-texts api-transfer-separate-document
        import export add-text add-translation preview-text premark correct-text
        alignment alignment-groups alignment-correct alignment-again alignment-words alignment-align-words
        alignment-remove-imported alignment-download
        agreement agreement-cases adjudicate training disputes proposal
        schemes new-scheme scheme scheme-level default-scheme delete-scheme move-documents new-attribute
        attribute edit-guidelines scheme-preview scheme-roles api-scheme-roles api-scheme-level
        analysis genres across across-align consistency concordance relabel relabellings undo-relabelling
        reader reader-correct
        mt mt-align mt-upload mt-new-suite mt-suite mt-item mt-draw mt-freeze mt-suite-file mt-delete-suite
        mt-comparison mt-sentences mt-selection mt-answers mt-open mt-source mt-system mt-repair
        mt-repair-review mt-delete-system
        api-account-password-link api-project-questions api-invitation-detail
        set-aside api-annotation-set-aside
        api-project-finish-imported
        api-project-agreement api-project-invitations api-project-progress api-member-detail api-bin-detail
        api-bin-restore api-text-detail api-document-gold api-document-corrections api-annotation-reopen
        api-assignment-detail api-job-detail api-job-result api-job-retry api-scheme-detail api-scheme-default
        api-scheme-attributes api-scheme-move api-transfer-imports api-transfer-raw-texts api-transfer-exports
        api-analysis-across api-analysis-concordance api-analysis-consistency api-analysis-relabel
        api-analysis-statistics api-analysis-undo api-parallel-links api-parallel-reader
    """,
    "admin": """
        site-agreement site-agreement-cases accounts change-account api-account-list api-account-detail
        api-account-rights
    """,
}
RULES = {name: role for role, names in MINIMUM_ROLES.items() for name in names.split()}

# Members read these, and only leads change them.
LEADS_WRITE = {"api-project-detail", "api-project-guidelines"}
# Not even a lead or an admin changes these.
OWNER_WRITES = {
    "annotation-edits",
    "annotation-finish",
    "api-annotation-edits",
    "api-annotation-finish",
    "revoke-token",
}
# These answer 404 to everyone here: the provider is not set up, or the text is not for practice.
DISABLED_URLS = {"sso-start", "sso-return", "practice"}


def build_request_bodies(ids):
    """For each URL that takes ids in its body, a body that works."""
    assigning = {"documents": [ids["document_id"]], "member": ids["membership_id"], "rank": "secondary"}
    spreading = {"members": [ids["membership_id"]], "percent_twice": 100}
    moving = {"target": ids["spare_scheme_id"], "documents": [ids["document_id"]]}
    return {
        "assignments": assigning,
        "spread": spreading,
        "adjudicate": {"sources": [ids["annotation_id"]]},
        "new-scheme": {"start": ids["spare_scheme_id"], "name": "copy", "languages": "en"},
        "move-documents": moving | {"step": "apply", "previewed": ids["digests"]},
        "alignment-correct": {"group": ids["group_id"]},
        "genres": {"texts": [ids["text_id"]], "name": "talk"},
        "mt-new-suite": {"name": "new", "language": "fr", "documents": [ids["document_id"]], "seed": 1}
        | dict.fromkeys(CATEGORIES, 1),
        "mt-upload": {"document": ids["document_id"], "language": "fr", "name": "new"}
        | {"text": SimpleUploadedFile("new.txt", b"Bonsoir.\n" * ids["sentence_count"])},
        "export": {"format": "mmax", "whose": f"person:{ids['owner_name']}"},
        "api-assignment-list": assigning | {"project": ids["project_id"]},
        "api-assignment-spread": spreading | {"project": ids["project_id"]},
        "api-document-gold": {"sources": [ids["annotation_id"]]},
        "api-scheme-list": {
            "project": ids["project_id"],
            "language": "en",
            "name": "copy",
            "copy": "parcorfull",
        },
        "api-scheme-move": moving | {"apply": True, "seen": ids["digests"]},
        "api-transfer-exports": {"format": "mmax", "whose": "person", "annotator": ids["owner_name"]},
    }
