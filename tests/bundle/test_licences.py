import json

import pytest

from bundle.licences import Package, Unlicensed, conda_packages, notice, owners, python_packages


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def install_library(folder, name, terms, licences):
    about = {"name": name, "version": "1.0", "license": terms, "files": [f"lib/{name}.so"]}
    write(folder, {f"conda-meta/{name}.json": json.dumps(about | {"extracted_package_dir": str(folder / name)})})
    write(folder / name / "info/licenses", licences)


def install_wheel(folder, terms, licences):
    info = "dice-2.0.dist-info"
    files = {"dice/license.py": "import this", f"{info}/METADATA": f"Name: dice\nVersion: 2.0\n{terms}\n"}
    files |= {f"{info}/licenses/{name}": text for name, text in licences.items()}
    write(folder, files | {f"{info}/RECORD": "".join(f"{name},,\n" for name in files)})


def notice_for(folder, *files):
    return notice(owners([folder / file for file in files], [*conda_packages(folder), *python_packages(folder)]))


def test_the_notice_has_the_texts_of_just_the_packages_that_are_held(tmp_path):
    install_library(tmp_path, "libz", "Zlib", {"LICENSE": "Squeeze freely.", "LICENSE.RTF": r"{\rtf1}"})
    install_library(tmp_path, "readline", "GPL-3.0-only", {"COPYING": "Share alike."})
    install_wheel(tmp_path, "License-Expression: MIT", {"LICENSE": "Roll freely.", "NOTICE": "© Zoë"})
    text = notice_for(tmp_path, "lib/libz.so", "dice/license.py")
    assert [
        part for part in ("libz 1.0", "Squeeze freely.", "dice 2.0", "Roll freely.", "© Zoë") if part not in text
    ] == []
    assert [part for part in ("readline", "rtf1", "import this") if part in text] == []


def test_a_file_of_no_package_stops_the_build(tmp_path):
    with pytest.raises(Unlicensed, match=r"No package owns .*libstray"):
        notice_for(tmp_path, "lib/libstray.so")


@pytest.mark.parametrize("file", ["lib/libz.so", "dice/license.py"])
def test_a_package_with_no_licence_text_stops_the_build(tmp_path, file):
    install_library(tmp_path, "libz", "Zlib", {})
    install_wheel(tmp_path, "License: MIT", {})
    with pytest.raises(Unlicensed, match="no licence text"):
        notice_for(tmp_path, file)


@pytest.mark.parametrize(
    "terms", ["License-Expression: GPL-3.0-only", "Classifier: License :: OSI Approved :: GNU General Public License"]
)
def test_a_package_under_the_gpl_stops_the_build(tmp_path, terms):
    install_wheel(tmp_path, terms, {"COPYING": "Share alike."})
    with pytest.raises(Unlicensed, match="dice is under the GPL"):
        notice_for(tmp_path, "dice/license.py")


def test_the_gpl_with_an_exception_is_allowed():
    assert "Embed freely." in notice([Package("bootloader", "1", "GPLv2 with a special exception", ("Embed freely.",))])
