//! Features kept on disk, so that a long job can stop and go on.
//!
//! The file is [`MAGIC`], then records, little-endian: a `u128` key, a `u32` count, that many 4-byte
//! words of features (an `f32` of a mean, or two `f16` of a residue), and the `u64` XXH3 of the
//! record so far. It is only touched under an exclusive lock.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;
use embedsim_tensor::MatrixBuf;
use half::{f16, slice::HalfFloatSliceExt};
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::tokens::tokenise;
use crate::{Error, Esm, Result};

/// Its number must change with the layout, and with how features are defined.
const MAGIC: &[u8] = b"embedsim features 1\n";
const KEY_BYTES: usize = 16;
const HEAD_BYTES: usize = KEY_BYTES + 4;
const CHECKSUM_BYTES: usize = 8;

/// The mean features of each sequence, in order, from the file `cache` where it has them.
///
/// The rest are computed in parallel, each distinct sequence once, and appended as they finish. The
/// file and its folder are made if need be; models and processes may share it. `progress` is told
/// `(done, total)` of the sequences to compute, first with none done. An empty sequence is refused
/// before any work.
pub fn mean_features_cached(
    model: &Esm,
    cache: &Path,
    sequences: &[impl AsRef<[u8]>],
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Vec<Vec<f32>>> {
    let compute = |sequence: &[u8]| model.mean_features(sequence);
    let means = cached(model, cache, b"", sequences, compute, progress)?;
    Ok(means.iter().map(|mean| mean.to_vec()).collect())
}

/// The features of each residue of one sequence, in half precision.
pub struct ResidueFeatures {
    values: Arc<[f16]>,
    width: usize,
}

impl ResidueFeatures {
    /// As `[residues, width]`.
    pub fn to_matrix(&self) -> MatrixBuf {
        let mut matrix = MatrixBuf::zeros(self.values.len() / self.width, self.width);
        self.values.convert_to_f32_slice(&mut matrix.values);
        matrix
    }
}

/// As [`mean_features_cached`], but of every residue. Both kinds may share a file.
pub fn residue_features_cached(
    model: &Esm,
    cache: &Path,
    sequences: &[impl AsRef<[u8]>],
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Vec<ResidueFeatures>> {
    let compute = |sequence: &[u8]| {
        Ok(model.residue_features(sequence)?.values.into_iter().map(f16::from_f32).collect())
    };
    let all = cached(model, cache, b"residues", sequences, compute, progress)?;
    Ok(all.into_iter().map(|values| ResidueFeatures { values, width: model.width() }).collect())
}

/// `kind` keeps the keys of one `compute` apart from another's. It gives whole 4-byte words.
fn cached<T: Pod + Send + Sync>(
    model: &Esm,
    cache: &Path,
    kind: &[u8],
    sequences: &[impl AsRef<[u8]>],
    compute: impl Fn(&[u8]) -> Result<Vec<T>> + Sync,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<Vec<Arc<[T]>>> {
    let sequences: Vec<&[u8]> = sequences.iter().map(AsRef::as_ref).collect();
    if sequences.iter().any(|sequence| sequence.is_empty()) {
        return Err(Error::EmptySequence);
    }
    let key =
        |sequence: &&[u8]| xxh3_128(&[&model.identity()[..], kind, &tokenise(sequence)].concat());
    let keys: Vec<u128> = sequences.par_iter().map(key).collect();

    let mut unseen: HashSet<u128> = keys.iter().copied().collect();
    let mut features = HashMap::new();
    let log = Log::open(cache, |key, bytes| {
        if unseen.remove(&key) {
            let values = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned);
            features.insert(key, values.collect::<Arc<[T]>>());
        }
    })?;
    let missing: Vec<_> =
        keys.iter().zip(sequences).filter(|(key, _)| unseen.remove(key)).collect();

    progress(0, missing.len());
    let shared = Mutex::new((log, 0));
    let computed = missing.par_iter().map(|&(&key, sequence)| {
        let values = compute(sequence)?;
        let (log, done) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        log.append(key, bytemuck::cast_slice(&values)).map_err(Error::file(cache))?;
        *done += 1;
        progress(*done, missing.len());
        Ok((key, values.into()))
    });
    features.extend(computed.collect::<Result<Vec<_>>>()?);
    Ok(keys.iter().map(|key| features[key].clone()).collect())
}

struct Log {
    file: File,
    /// The length of the part that has been checked.
    sound: u64,
}

impl Log {
    /// Opens or starts the file, and shows `visit` the key and features of each record.
    fn open(path: &Path, visit: impl FnMut(u128, &[u8])) -> Result<Self> {
        let open = || {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            let mut options = File::options();
            let file = options.read(true).write(true).create(true).truncate(false).open(path)?;
            Self { file, sound: MAGIC.len() as u64 }.read_all(visit)
        };
        open().map_err(Error::file(path))?.ok_or_else(|| Error::NotACache(path.into()))
    }

    /// `None` if the file is something else. On any failure, dropping the file unlocks it.
    fn read_all(mut self, visit: impl FnMut(u128, &[u8])) -> io::Result<Option<Self>> {
        self.file.lock()?;
        let mut start = Vec::new();
        (&self.file).take(self.sound).read_to_end(&mut start)?;
        let Some(unwritten) = MAGIC.strip_prefix(&start[..]) else { return Ok(None) };
        self.file.write_all(unwritten)?;
        self.catch_up(visit)?;
        self.file.unlock()?;
        Ok(Some(self))
    }

    fn append(&mut self, key: u128, features: &[u8]) -> io::Result<()> {
        let mut record = key.to_le_bytes().to_vec();
        record.extend(((features.len() / 4) as u32).to_le_bytes());
        record.extend(features);
        record.extend(xxh3_64(&record).to_le_bytes());

        self.file.lock()?;
        // Another process may have added records since, or died while adding one.
        let written = self.catch_up(|_, _| ()).and_then(|()| self.file.write_all(&record));
        self.file.unlock().and(written)
    }

    /// Reads the records not yet checked, cuts the file at the first bad one, and goes to its end.
    fn catch_up(&mut self, mut visit: impl FnMut(u128, &[u8])) -> io::Result<()> {
        let length = self.file.metadata()?.len();
        if length < self.sound {
            // Another process found damage, and cut it off.
            self.sound = MAGIC.len() as u64;
        }
        self.file.seek(SeekFrom::Start(self.sound))?;
        let mut reader = BufReader::new(&self.file);
        while let Some((key, values)) = read_record(&mut reader, length.saturating_sub(self.sound))?
        {
            visit(key, &values);
            self.sound += (HEAD_BYTES + values.len() + CHECKSUM_BYTES) as u64;
        }
        if self.sound < length {
            self.file.set_len(self.sound)?;
        }
        self.file.seek(SeekFrom::Start(self.sound)).map(drop)
    }
}

/// The next key and the bytes of its features, if a sound record lies in the `left` bytes.
fn read_record(reader: &mut impl Read, left: u64) -> io::Result<Option<(u128, Vec<u8>)>> {
    let Some(room) = left.checked_sub((HEAD_BYTES + CHECKSUM_BYTES) as u64) else {
        return Ok(None);
    };
    let (key, width) = (read_array::<KEY_BYTES>(reader)?, read_array(reader)?);
    let size = 4 * u64::from(u32::from_le_bytes(width));
    if size > room {
        return Ok(None);
    }
    let mut values = vec![0; size as usize];
    reader.read_exact(&mut values)?;
    let is_sound =
        read_array(reader)? == xxh3_64(&[&key[..], &width, &values].concat()).to_le_bytes();
    Ok(is_sound.then_some((u128::from_le_bytes(key), values)))
}

fn read_array<const LENGTH: usize>(reader: &mut impl Read) -> io::Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    reader.read_exact(&mut bytes).map(|()| bytes)
}
