"""Turn each benchmark program into one bitcode module, cached between runs."""

import json
import os
import shutil
import subprocess
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

CACHE = Path(os.environ.get("GISEL_CORPUS", Path.home() / ".cache/gisel-corpus"))


@dataclass(frozen=True)
class Level:
    """A form of the IR: the level that compiles it, and what else the front ends are given."""

    number: int
    clang: tuple[str, ...] = ()
    rustc: tuple[str, ...] = ()


LEVELS = {
    "O0": Level(0),
    "O2": Level(2),
    "O0g": Level(0, ("-g",), ("-Cdebuginfo=2", "-Cstrip=none")),
    "O2g": Level(2, ("-g",), ("-Cdebuginfo=2", "-Cstrip=none")),
    "v3": Level(2, ("-march=x86-64-v3",), ("-Ctarget-cpu=x86-64-v3",)),
    "raw": Level(2, ("-Xclang", "-disable-llvm-passes"), ("-Cno-prepopulate-passes",)),
}


def crate_folder(crate: str) -> Path:
    name, version = crate.split("@")
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "Cargo.toml")
        manifest.write_text(
            '[package]\nname = "corpus"\nedition = "2021"\n[lib]\npath = "lib.rs"\n'
            f'[dependencies]\n{name} = {{ version = "={version}", default-features = false }}\n'
        )
        command = ["cargo", "metadata", "-q", "--format-version=1", "--manifest-path", str(manifest)]
        packages = json.loads(subprocess.check_output(command))["packages"]
    return next(Path(package["manifest_path"]).parent for package in packages if package["name"] == name)


@dataclass
class Program:
    name: str
    drivers: Path
    driver: str = ""
    crate: str = ""
    cargo: str = ""
    sources: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def builds_for(self, target: str) -> bool:
        return not self.cargo or target == os.uname().machine

    def archives(self) -> list[str]:
        """Rust's compiler builtins stay outside the LTO module."""
        if not self.cargo:
            return []
        folder = subprocess.check_output(["rustc", "--print", "target-libdir"], text=True).strip()
        return [str(path) for path in Path(folder).glob("libcompiler_builtins-*.rlib")]

    def module(self, target: str, level: str) -> Path:
        module = CACHE / f"{self.name}-{target}-{level}.bc"
        if not module.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=CACHE) as folder:
                build = self.with_rustc if self.cargo else self.with_clang
                build(Path(folder), target, LEVELS[level]).rename(module)
        return module

    def sources_and_flags(self) -> tuple[list[Path], list[str]]:
        root = crate_folder(self.crate) if self.crate else self.drivers
        sources = [path for pattern in self.sources for path in sorted(root.glob(pattern))]
        includes = [f"-I{root / include}" for include in self.includes]
        return [*sources, self.drivers / self.driver], ["-w", "-c", *self.flags, *includes]

    def with_clang(self, folder: Path, target: str, level: Level) -> Path:
        sources, flags = self.sources_and_flags()
        clang = ["clang-22", f"--target={target}-linux-gnu", f"-O{level.number}", "-fPIE", "-emit-llvm"]
        clang += [*level.clang, *flags]
        parts = [folder / f"{index}.bc" for index in range(len(sources))]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(subprocess.check_call, ([*clang, s, "-o", p] for s, p in zip(sources, parts))))
        subprocess.check_call(["llvm-link-22", *parts, "-o", folder / "all.bc"])
        return folder / "all.bc"

    def with_rustc(self, folder: Path, _target: str, level: Level) -> Path:
        package = shutil.copytree(self.drivers / self.cargo, folder / "package")
        settings = {
            "CARGO_PROFILE_RELEASE_OPT_LEVEL": str(level.number),
            "CARGO_TARGET_DIR": str(folder),
            "RUSTFLAGS": " ".join(level.rustc),
        }
        command = ["cargo", "rustc", "-q", "--release", "--", "--emit=llvm-bc"]
        subprocess.check_call(command, cwd=package, env=os.environ | settings)
        module = next(folder.glob(f"release/deps/{self.cargo}-*.bc"))
        subprocess.check_call(["opt-22", "--strip-debug", module, "-o", folder / "all.bc"])
        return folder / "all.bc"


def load_programs(manifest: Path) -> dict[str, Program]:
    drivers = manifest.resolve().with_name("drivers")
    return {name: Program(name, drivers, **entry) for name, entry in tomllib.loads(manifest.read_text()).items()}
