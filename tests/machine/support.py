"""Laying out projects and their memory as the clients do."""

import json
from pathlib import Path

from memtend.folder.discovery import claude_config_dir, claude_state_file, slug
from tests.support import entry_text, write_files


def project_at(path):
    """A folder under the scratch home."""
    project = Path.home().resolve() / path
    project.mkdir(parents=True, exist_ok=True)
    return project


def fill(root, **bodies):
    """An entry for each keyword, and an index of them."""
    entries = {
        f"{name}.md": entry_text(name, f"About {name}", body=body) for name, body in bodies.items()
    }
    index = "".join(f"- [{name}]({name}.md) — about {name}\n" for name in bodies)
    return write_files(root, {"MEMORY.md": index, **entries}).resolve()


def client_folder(project):
    return claude_config_dir() / "projects" / slug(project)


def memory_of(project, **bodies):
    return fill(client_folder(project) / "memory", **bodies)


def record_session(project, name="one"):
    records = [{"type": "queue-operation"}, {"type": "user", "cwd": str(project)}]
    text = "".join(json.dumps(record) + "\n" for record in records)
    write_files(client_folder(project), {f"{name}.jsonl": text})


def record_projects(*projects):
    state = claude_state_file()
    write_files(
        state.parent, {state.name: json.dumps({"projects": {str(p): {} for p in projects}})}
    )


def configure_memory(project, root):
    settings = json.dumps({"autoMemoryDirectory": str(root)})
    write_files(project, {".claude/settings.local.json": settings})
