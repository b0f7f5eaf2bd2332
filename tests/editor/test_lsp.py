"""The language server under pytest-lsp, a client that checks the protocol and knows real editors' capabilities."""

import os
from pathlib import Path

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

CONFIG = 'layer = [{ name = "ui", paths = "ui" }, { name = "data", paths = "data" }]\n'
FILES = {"auditscan.toml": CONFIG, "ui/table.py": "", "bridge.py": "", "data/store.py": "import bridge\n"}


@pytest.mark.asyncio
@pytest.mark.parametrize("editor", ["visual-studio-code", "neovim", "emacs"])
async def test_an_unsaved_import_is_reported_in_the_file_that_it_makes_leak(editor: str, tmp_path: Path) -> None:
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    bridge, store = (tmp_path / "bridge.py").as_uri(), (tmp_path / "data/store.py").as_uri()
    client = await ClientServerConfig([os.environ["AUDITSCAN"], "lsp", "--no-cache"]).start()
    assert isinstance(client, LanguageClient)
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    await client.initialize_session(types.InitializeParams(client_capabilities(editor), root_uri=tmp_path.as_uri()))

    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(bridge, "python", 1, "import ui.table\n"))
    )
    while store not in client.diagnostics:
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    [leak] = client.diagnostics[store]
    assert (leak.code, leak.severity) == ("boundary-leak", types.DiagnosticSeverity.Error)
    assert bridge in [step.location.uri for step in leak.related_information or []]

    hover = await client.text_document_hover_async(
        types.HoverParams(types.TextDocumentIdentifier(store), leak.range.start)
    )
    assert hover and isinstance(hover.contents, types.MarkupContent)
    assert "What it cannot see" in hover.contents.value

    client.text_document_did_change(
        types.DidChangeTextDocumentParams(
            types.VersionedTextDocumentIdentifier(2, bridge), [types.TextDocumentContentChangeWholeDocument("")]
        )
    )
    while client.diagnostics[store]:
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    await client.shutdown_session()
    await client.stop()  # type: ignore[no-untyped-call]
