//! Named matrices and a JSON header in one safetensors file: the form of models and checkpoints.

use std::collections::{BTreeMap, HashMap};

use embedsim_tensor::MatrixBuf;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::Xxh3;

/// Matrices by name.
pub type Weights = BTreeMap<String, MatrixBuf>;

/// Bytes by name, whose meaning is up to the code that put them there.
pub type Attachments = BTreeMap<String, Vec<u8>>;

/// The key of our header in the safetensors metadata.
const HEADER_KEY: &str = "embedsim";
/// The newest layout that this version writes and reads.
const FORMAT_VERSION: u32 = 1;

/// Why bytes are not a usable model or checkpoint.
#[derive(Debug, thiserror::Error)]
pub enum WeightsError {
    /// They are another kind of file, or cut short.
    #[error("not an embedsim model, or a truncated one ({0})")]
    NotAModel(String),
    /// A later version wrote them.
    #[error("written by a newer embedsim (format {0}); upgrade to use it")]
    TooNew(u32),
    /// They are not what was written.
    #[error("damaged: {0}")]
    Damaged(String),
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    format: u32,
    checksum: String,
    /// JSON, kept as text so that the checksum covers it exactly.
    header: String,
}

/// A hash of a header, of matrices with their names and shapes, and of attachments.
pub(crate) fn fingerprint(header: &str, weights: &Weights, attachments: &Attachments) -> u128 {
    let mut hasher = Xxh3::new();
    hasher.update(header.as_bytes());
    for (name, matrix) in weights {
        hasher.update(name.as_bytes());
        hasher.update(&(matrix.width as u64).to_le_bytes());
        hasher.update(bytemuck::cast_slice(&matrix.values));
    }
    for (name, bytes) in attachments {
        hasher.update(name.as_bytes());
        hasher.update(bytes);
    }
    hasher.digest128()
}

/// The bytes of a file that holds all of these, whose names must differ.
pub fn write_weights(
    header: &impl Serialize,
    weights: &Weights,
    attachments: &Attachments,
) -> Vec<u8> {
    let header = serde_json::to_string(header).expect("headers are plain data");
    let checksum = format!("{:032x}", fingerprint(&header, weights, attachments));
    let envelope = serde_json::to_string(&Envelope { format: FORMAT_VERSION, checksum, header })
        .expect("plain data");
    let views = weights.iter().map(|(name, matrix)| {
        let shape = vec![matrix.view().height(), matrix.width];
        let view = TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(&matrix.values));
        (name, view.expect("the shape is the matrix's own"))
    });
    let attached = attachments.iter().map(|(name, bytes)| {
        (name, TensorView::new(Dtype::U8, vec![bytes.len()], bytes).expect("any bytes fit"))
    });
    let metadata = HashMap::from([(HEADER_KEY.to_owned(), envelope)]);
    safetensors::serialize(views.chain(attached), Some(metadata))
        .expect("names are unique and shapes fit")
}

/// Reads what [`write_weights`] wrote.
pub fn read_weights<H: DeserializeOwned>(
    bytes: &[u8],
) -> Result<(H, Weights, Attachments), WeightsError> {
    let not_a_model = |cause: &dyn std::fmt::Display| WeightsError::NotAModel(cause.to_string());
    let (_, layout) = SafeTensors::read_metadata(bytes).map_err(|error| not_a_model(&error))?;
    let envelope = layout.metadata().as_ref().and_then(|metadata| metadata.get(HEADER_KEY));
    let envelope = envelope.ok_or_else(|| not_a_model(&"it has no embedsim header"))?;
    let envelope: Envelope = serde_json::from_str(envelope).map_err(|error| not_a_model(&error))?;
    if envelope.format > FORMAT_VERSION {
        return Err(WeightsError::TooNew(envelope.format));
    }

    let (mut weights, mut attachments) = (Weights::new(), Attachments::new());
    for (name, tensor) in
        SafeTensors::deserialize(bytes).map_err(|error| not_a_model(&error))?.iter()
    {
        if tensor.dtype() == Dtype::U8 {
            attachments.insert(name.to_owned(), tensor.data().to_vec());
            continue;
        }
        let (Dtype::F32, &[_, width @ (1..)]) = (tensor.dtype(), tensor.shape()) else {
            return Err(WeightsError::Damaged(format!("`{name}` is not a matrix of floats")));
        };
        let values =
            tensor.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        weights.insert(name.to_owned(), MatrixBuf { values, width });
    }
    if format!("{:032x}", fingerprint(&envelope.header, &weights, &attachments))
        != envelope.checksum
    {
        return Err(WeightsError::Damaged("its checksum does not match".into()));
    }
    let header = serde_json::from_str(&envelope.header).map_err(|error| not_a_model(&error))?;
    Ok((header, weights, attachments))
}
