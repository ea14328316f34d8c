"""The trash: reversible deletion of texts and projects."""
