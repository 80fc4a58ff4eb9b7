use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::AtomicFile;

fn started(path: &Path, text: &str) -> AtomicFile {
    let mut file = AtomicFile::create(path).unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

#[test]
fn the_old_file_stays_until_the_commit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hits.tsv");
    started(&path, "old").commit().unwrap();

    let mut abandoned = started(&path, "half");
    abandoned.flush().unwrap();
    drop(abandoned);
    let file = started(&path, "new");
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");

    file.commit_synced().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn errors_name_the_destination() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("missing/hits.tsv");
    let error = AtomicFile::create(&path).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
    assert!(error.to_string().starts_with(&format!("{}: ", path.display())));
    assert!(AtomicFile::create(&folder).is_err());
}

#[cfg(unix)]
mod unix {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn permissions_are_those_of_an_ordinary_write() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, path] = ["plain", "atomic"].map(|name| folder.path().join(name));
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        fs::write(&plain, "").unwrap();
        started(&path, "").commit().unwrap();
        assert_eq!(mode(&path), mode(&plain));

        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        started(&path, "").commit().unwrap();
        assert_eq!(mode(&path), 0o640);
    }

    #[test]
    fn links_are_written_through_even_if_they_dangle() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second, cycle] = ["first", "second", "cycle"].map(|n| folder.path().join(n));
        symlink("second", &first).unwrap();
        symlink("target", &second).unwrap();
        for text in ["created", "replaced"] {
            started(&first, text).commit().unwrap();
            assert_eq!(fs::read_to_string(folder.path().join("target")).unwrap(), text);
            assert!(first.is_symlink() && second.is_symlink());
        }
        symlink("cycle", &cycle).unwrap();
        assert!(AtomicFile::create(&cycle).is_err());
    }

    #[test]
    fn descriptors_are_written_directly() {
        let (reader, writer) = std::io::pipe().unwrap();
        let path = format!("/dev/fd/{}", writer.as_raw_fd());
        started(path.as_ref(), "piped").commit_synced().unwrap();
        drop(writer);
        assert_eq!(std::io::read_to_string(reader).unwrap(), "piped");

        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(b"earlier, ").unwrap();
        let path = format!("/dev/fd/{}", log.as_raw_fd());
        started(path.as_ref(), "later").commit().unwrap();
        assert_eq!(fs::read_to_string(&log).unwrap(), "earlier, later");
    }
}
