"""Moving a memory once, between stores that have no version in common: adopt, export and import.

    old folder ── adoption ────┐
                               ├─▶ Cargo ── merge ──▶ store
    tar file ──── tar_reader ──┘
    store ──▶ Cargo ── tar_writer ──▶ tar file, laid out as tar_format says

`merge` asks `placement` where each entry goes, `union` to make one index of two, `inheritance` to
carry history over, and `attachments` to copy the files that are not Markdown.
"""
