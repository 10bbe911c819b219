import pytest

pytestmark = pytest.mark.browser


def test_a_folder_is_uploaded_previewed_imported_and_undone(page, hub, expect, tmp_path):
    for name, text in {"ann/notes.txt": "Ann keeps an axolotl", "bo/notes.txt": "阿寶養了一隻鸚鵡"}.items():
        file = tmp_path / "people" / name
        file.parent.mkdir(parents=True)
        file.write_text(text, encoding="utf-8")

    def recalled():
        return [item["text"] for item in hub.api(hub.demo_token, "POST", "/recall", {"query": "axolotl"})["items"]]

    page.get_by_role("link", name="Memories", exact=True).click()
    page.get_by_role("link", name="Import and export").click()
    page.get_by_label("Or a folder").set_input_files(tmp_path / "people")
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_text("bo/notes.txt:1")).to_be_visible()
    assert "Ann keeps an axolotl" not in recalled()

    page.get_by_text("Read it another way").click()
    page.get_by_label("Encoding").select_option("utf-8")
    expect(page.get_by_role("button", name="Import 2 records")).to_be_disabled()
    page.get_by_role("button", name="Preview again").click()
    page.get_by_role("button", name="Import 2 records").click()
    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    assert "Ann keeps an axolotl" in recalled()

    page.get_by_role("button", name="Undo this import").click()
    expect(page.get_by_role("heading", name="Undone")).to_be_visible()
    assert "Ann keeps an axolotl" not in recalled()
