//! Models by their Hugging Face name, kept in the cache that Hugging Face's own clients use.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::{CONFIG_FILE, Error, Result, WEIGHTS_FILE};

const FILES: [&str; 2] = [CONFIG_FILE, WEIGHTS_FILE];
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// How long a server may stay silent. A mirror may first have to fetch the file itself.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(300);

/// Where models come from, and where they are kept.
#[derive(Clone, Debug)]
pub struct Hub {
    /// The server's address.
    pub endpoint: String,
    /// The folder that holds all models.
    pub cache: PathBuf,
    /// Whether the network must be left alone.
    pub offline: bool,
}

/// A file that is about to be downloaded.
#[derive(Clone, Debug)]
pub struct Download {
    /// Where it comes from.
    pub url: String,
    /// Where it will be kept.
    pub destination: PathBuf,
    /// Its size, if the server gives one.
    pub bytes: Option<u64>,
}

impl Hub {
    /// Follows `HF_ENDPOINT`, `HF_HUB_OFFLINE`, and for the cache the first of `HF_HUB_CACHE`,
    /// `HF_HOME`, `XDG_CACHE_HOME` and the home folder.
    pub fn from_env() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let text = |name| variable(name).map(|value| value.to_string_lossy().into_owned());
        let folder = |name| variable(name).map(PathBuf::from);
        let caches = folder("XDG_CACHE_HOME")
            .unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache"));
        let home = folder("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        Self {
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            cache: folder("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            offline: text("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase())),
        }
    }

    /// The folder of a model: `model` itself if that is a folder, and otherwise the cached copy of
    /// the model with that `owner/name`.
    ///
    /// A complete copy is used without asking the server. Missing files are downloaded, and
    /// `announce` hears of each before its contents are read. A file appears whole or not at all.
    pub fn locate(&self, model: &str, mut announce: impl FnMut(&Download)) -> Result<PathBuf> {
        if Path::new(model).is_dir() {
            return Ok(model.into());
        }
        let root = self.cache.join(folder_name(model).ok_or_else(|| Error::Name(model.into()))?);
        let reference = root.join("refs").join("main");
        let snapshot = |commit: &str| root.join("snapshots").join(commit);
        let known = fs::read_to_string(&reference).ok().filter(|commit| is_commit(commit));
        if let Some(folder) = known.map(|commit| snapshot(&commit))
            && FILES.iter().all(|file| folder.join(file).is_file())
        {
            return Ok(folder);
        }

        let page = format!("{}/{model}", self.endpoint.trim_end_matches('/'));
        let failure = |reason| Error::Download { name: model.into(), page: page.clone(), reason };
        if self.offline {
            return Err(failure("HF_HUB_OFFLINE is set".into()));
        }
        let agent = agent();
        let commit = latest_commit(&agent, &page).map_err(failure)?;
        for file in FILES {
            let destination = snapshot(&commit).join(file);
            if !destination.is_file() {
                let url = format!("{page}/resolve/{commit}/{file}");
                download(&agent, url, destination, &mut announce).map_err(failure)?;
            }
        }
        write_whole(&reference, commit.as_bytes()).map_err(Error::file(&reference))?;
        Ok(snapshot(&commit))
    }
}

/// The cache's folder for `owner/name`: always one plain component of a path.
fn folder_name(model: &str) -> Option<String> {
    let is_plain = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
            && !part.contains("--")
    };
    let (owner, name) = model.split_once('/')?;
    (is_plain(owner) && is_plain(name)).then(|| format!("models--{owner}--{name}"))
}

fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A client that trusts the system's certificates. It follows the proxy variables by default.
#[allow(deprecated, reason = "ring builds quickly, and public files need no post-quantum secrecy")]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(SILENCE_TIMEOUT))
        .build()
        .new_agent()
}

fn latest_commit(agent: &Agent, page: &str) -> std::result::Result<String, String> {
    let url = format!("{page}/resolve/main/{CONFIG_FILE}");
    let response = agent.head(&url).call().map_err(|error| format!("{url}: {error}"))?;
    let commit = response.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
    let commit = commit.filter(|commit| is_commit(commit));
    commit.map(String::from).ok_or_else(|| format!("{url}: the answer names no revision"))
}

fn download(
    agent: &Agent,
    url: String,
    destination: PathBuf,
    announce: &mut impl FnMut(&Download),
) -> std::result::Result<(), String> {
    let body = agent.get(&url).call().map_err(|error| format!("{url}: {error}"))?.into_body();
    let download = Download { url, destination, bytes: body.content_length() };
    announce(&download);
    write_whole(&download.destination, body.into_reader())
        .map_err(|error| format!("saving {}: {error}", download.destination.display()))
}

fn write_whole(path: &Path, mut contents: impl Read) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // Unlike the default temporary file, this one is readable by others who share the cache.
    let mut partial = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    io::copy(&mut contents, partial.as_file_mut())?;
    partial.as_file().sync_all()?;
    partial.persist(path)?;
    Ok(())
}
