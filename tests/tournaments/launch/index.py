"""A package index in a folder, with wheels that the tests generate."""

import zipfile
from importlib import metadata


def use_index(monkeypatch, index):
    """Makes uv use only this index, which is a folder or a URL."""
    for name in ("UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("UV_DEFAULT_INDEX", index if isinstance(index, str) else index.as_uri())


def publish(index, name, file_name):
    """Lists a file on a package's page, and returns the path at which to write the file."""
    folder = index / name
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "index.html").open("a") as page:
        page.write(f'<a href="{file_name}">{file_name}</a>\n')
    return folder / file_name


def add_wheel(index, name, version, files, needs=()):
    """Publishes a wheel that contains `files` and depends on the packages in `needs`."""
    dist_info = f"{name}-{version}.dist-info"
    requires = "".join(f"Requires-Dist: {other}\n" for other in needs)
    files = {
        **files,
        f"{dist_info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}",
        f"{dist_info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{dist_info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{dist_info}/RECORD"])
    with zipfile.ZipFile(publish(index, name, f"{name}-{version}-py3-none-any.whl"), "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)


def add_numpy(index):
    """Publishes the installed NumPy as a wheel."""
    numpy = metadata.distribution("numpy")
    left_out = {"__pycache__", "tests", "f2py", "distutils"}
    files = {
        file.as_posix(): file.read_binary()
        for file in numpy.files
        if file.parts[0] in ("numpy", "numpy.libs") and not left_out & set(file.parts)
    }
    add_wheel(index, "numpy", numpy.version, files)
