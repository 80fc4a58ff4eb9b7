//! The transformer of Lin et al. (2023): its weights and its forward pass, on any device.

use candle_core::safetensors::SliceSafetensors;
use candle_core::{DType, Device, Result, Tensor, bail};
use embedsim_tensor::{LANES, MatrixBuf};

use crate::config::Config;
use crate::ops::{attend, gelu, layer_norm, linear, linear_onto, rotary_table};
use crate::tokens::{END, PADDING, START};

/// Training zeroed 12% of the tokens, so with none masked the embeddings are scaled to match.
const UNMASKED_SHARE: f64 = 0.88;

pub struct Network {
    /// `[width, vocabulary]`.
    embeddings: Tensor,
    frequencies: Vec<f32>,
    layers: Vec<Layer>,
    final_norm: Tensor,
    epsilon: f32,
}

/// Each tensor has a row for each output, ending with its bias.
struct Layer {
    attention_norm: Tensor,
    projections: Tensor,
    attention_output: Tensor,
    feed_forward_norm: Tensor,
    expansion: Tensor,
    contraction: Tensor,
}

impl Network {
    /// Reads the contents of a safetensors file, and checks every shape against `config`.
    pub fn load(config: &Config, weights: &[u8], device: &Device) -> Result<Self> {
        let file = Checkpoint::new(weights, device)?;
        let shape = [config.vocab_size, config.hidden_size];
        let embeddings = file.tensor("embeddings.word_embeddings.weight", &shape)?;
        let scale = if config.token_dropout { UNMASKED_SHARE } else { 1.0 };
        let layers = (0..config.num_hidden_layers).map(|index| Layer::load(&file, config, index));
        Ok(Self {
            embeddings: (embeddings.t()?.contiguous()? * scale)?,
            frequencies: file.frequencies(config.head_width() / 2)?,
            layers: layers.collect::<Result<_>>()?,
            final_norm: file.with_bias("encoder.emb_layer_norm_after", &[config.hidden_size])?,
            epsilon: config.layer_norm_eps,
        })
    }

    /// The last hidden state of one window's residues, `[residues, width]`.
    pub fn forward(&self, residues: &[u8]) -> Result<MatrixBuf> {
        let device = self.embeddings.device();
        let mut tokens = [&[START], residues, &[END]].concat();
        let count = tokens.len();
        tokens.resize(count.next_multiple_of(LANES), PADDING);
        let table = rotary_table(&self.frequencies, tokens.len()).into_tensor(device)?;

        let mut state = self.embeddings.index_select(&Tensor::new(tokens, device)?, 1)?;
        for layer in &self.layers {
            let normal = layer_norm(&state, &layer.attention_norm, self.epsilon)?;
            let attended = attend(&linear(&normal, &layer.projections)?, &table, count)?;
            state = linear_onto(&state, &attended, &layer.attention_output)?;
            let normal = layer_norm(&state, &layer.feed_forward_norm, self.epsilon)?;
            let expanded = gelu(&linear(&normal, &layer.expansion)?)?;
            state = linear_onto(&state, &expanded, &layer.contraction)?;
        }
        let state = layer_norm(&state, &self.final_norm, self.epsilon)?;
        MatrixBuf::from_tensor(&state.narrow(1, 1, residues.len())?.t()?)
    }
}

impl Layer {
    fn load(file: &Checkpoint, config: &Config, index: usize) -> Result<Self> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let part = |name: &str, shape: &[usize]| {
            file.with_bias(&format!("encoder.layer.{index}.{name}"), shape)
        };
        let projection = |name| part(&format!("attention.self.{name}"), &[width, width]);
        let projections = [projection("query")?, projection("key")?, projection("value")?];
        Ok(Self {
            attention_norm: part("attention.LayerNorm", &[width])?,
            projections: Tensor::cat(&projections, 0)?,
            attention_output: part("attention.output.dense", &[width, width])?,
            feed_forward_norm: part("LayerNorm", &[width])?,
            expansion: part("intermediate.dense", &[inner, width])?,
            contraction: part("output.dense", &[width, inner])?,
        })
    }
}

/// Tensors under the names that `transformers` gives them.
struct Checkpoint<'a> {
    file: SliceSafetensors<'a>,
    /// What comes before each name in a model that was saved with a task's head.
    prefix: &'static str,
    device: &'a Device,
}

impl<'a> Checkpoint<'a> {
    fn new(bytes: &'a [u8], device: &'a Device) -> Result<Self> {
        let file = SliceSafetensors::new(bytes)?;
        let has_head = file.get("esm.embeddings.word_embeddings.weight").is_ok();
        Ok(Self { file, prefix: if has_head { "esm." } else { "" }, device })
    }

    fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let tensor = self.file.load(&format!("{}{name}", self.prefix), self.device)?;
        if tensor.dims() != shape {
            bail!("{name} has shape {:?}, where the configuration needs {shape:?}", tensor.dims());
        }
        tensor.to_dtype(DType::F32)
    }

    /// A module's weights, with its bias as one more column.
    fn with_bias(&self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let weights = self.tensor(&format!("{name}.weight"), shape)?.reshape((shape[0], ()))?;
        let bias = self.tensor(&format!("{name}.bias"), &shape[..1])?.unsqueeze(1)?;
        Tensor::cat(&[weights, bias], 1)
    }

    /// The rotary frequencies. They are read, not computed, because the published ones were rounded
    /// to half precision. All layers share them, under a name that varies with `transformers`.
    fn frequencies(&self, count: usize) -> Result<Vec<f32>> {
        let tensors = self.file.tensors();
        let names = tensors.iter().filter_map(|(name, _)| name.strip_prefix(self.prefix));
        match names.filter(|name| name.ends_with(".inv_freq")).min() {
            Some(name) => self.tensor(name, &[count])?.to_vec1(),
            None => bail!("it has no rotary frequencies (inv_freq)"),
        }
    }
}
