use std::fs;

use super::*;
use crate::Hub;

#[test]
fn gives_a_row_for_each_residue_and_their_mean() -> Result<()> {
    let model = tiny_model(1);
    for length in [1, 13, 14, 15, 70] {
        let features = model.residue_features(&sequence(length))?;
        assert_eq!((features.view().height(), features.width), (length, WIDTH));
        let columns = features.view().transposed();
        let mean = model.mean_features(&sequence(length))?;
        for (column, mean) in columns.values.chunks(length).zip(mean) {
            assert!((column.iter().sum::<f32>() / length as f32 - mean).abs() < 1e-5);
        }
    }
    assert!(model.residue_features(b"")?.values.is_empty());
    assert_fails_with(model.mean_features(b""), "empty sequence");
    Ok(())
}

#[test]
fn a_long_sequence_is_a_blend_of_its_windows() -> Result<()> {
    let (model, long) = (tiny_model(1), sequence(1500));
    let whole = model.residue_features(&long)?;
    let first = model.residue_features(&long[..1022])?;
    let second = model.residue_features(&long[478..])?;
    let (whole, first, second) = (whole.view(), first.view(), second.view());
    assert_eq!(whole.height(), 1500);
    assert_eq!(whole.rows(0, 478).values, first.rows(0, 478).values);
    assert_eq!(whole.rows(1022, 478).values, second.rows(544, 478).values);
    // Residue 600 is the 422nd from the end of the first window, and the 123rd of the second.
    for feature in 0..WIDTH {
        let blend = (422.0 * first.row(600)[feature] + 123.0 * second.row(122)[feature]) / 545.0;
        assert!((whole.row(600)[feature] - blend).abs() < 1e-5);
    }
    Ok(())
}

#[test]
fn features_do_not_depend_on_the_number_of_threads() {
    let model = tiny_model(1);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| model.residue_features(&sequence(150)).unwrap())
    });
    assert_eq!(one, three);
}

#[test]
fn a_model_saved_without_its_head_gives_the_same_features() -> Result<()> {
    let bare = load(tiny_folder(1, ""))?;
    assert_eq!(bare.mean_features(b"MKV")?, tiny_model(1).mean_features(b"MKV")?);
    Ok(())
}

#[test]
fn identity_follows_weights_and_settings_but_not_layout() -> Result<()> {
    let identity = tiny_model(1).identity();
    assert_ne!(identity, tiny_model(2).identity());
    let folder = tiny_folder(1, "esm.");
    for (old, new, is_same) in [(" ", "", true), ("true", "false", false)] {
        fs::write(folder.path().join(CONFIG_FILE), CONFIG.replace(old, new)).unwrap();
        assert_eq!(load(&folder)?.identity() == identity, is_same);
    }
    Ok(())
}

#[test]
fn a_bad_model_is_refused_with_the_reason() {
    let folder = tiny_folder(1, "esm.");
    let (config, weights) = (folder.path().join(CONFIG_FILE), folder.path().join(WEIGHTS_FILE));
    for (old, new, words) in [
        ("rotary", "absolute", "position_embedding_type"),
        ("false", "true", "emb_layer_norm_before"),
        ("heads\": 2", "heads\": 0", "num_attention_heads"),
        ("heads\": 2", "heads\": 4", "num_attention_heads"),
        ("heads\": 2", "heads\": 3", "inv_freq has shape"),
        ("layers\": 2", "layers\": 3", "encoder.layer.2"),
        ("20", "24", "intermediate.dense.weight has shape"),
        ("33", "30", "vocab_size"),
        ("1e-5", "small", "line 2"),
    ] {
        fs::write(&config, CONFIG.replace(old, new)).unwrap();
        assert_fails_with(load(&folder), words);
    }
    fs::write(&config, CONFIG).unwrap();
    let bytes = fs::read(&weights).unwrap();
    for length in [0, 20, bytes.len() - 1] {
        fs::write(&weights, &bytes[..length]).unwrap();
        assert_fails_with(load(&folder), "model.safetensors: not a usable");
    }
    fs::remove_file(&weights).unwrap();
    assert_fails_with(load(&folder), WEIGHTS_FILE);
}

#[test]
#[ignore = "needs Hugging Face"]
fn matches_transformers() -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Fixture {
        model: String,
        sequence: String,
        first: Vec<f32>,
        last: Vec<f32>,
        mean: Vec<f32>,
    }
    // Written by `benchmarks/esm.py fixture`.
    let fixture: Fixture = serde_json::from_str(include_str!("transformers.json")).unwrap();
    let model = load(Hub::from_env().locate(&fixture.model, |_| ())?)?;
    let sequence = fixture.sequence.as_bytes();
    let (features, mean) = (model.residue_features(sequence)?, model.mean_features(sequence)?);
    for (found, expected) in [
        (features.view().row(0), fixture.first),
        (features.view().row(sequence.len() - 1), fixture.last),
        (&mean, fixture.mean),
    ] {
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            assert!((found - expected).abs() < 1e-4, "{found} against {expected}");
        }
    }
    Ok(())
}
