import pytest

import corpustools

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

SETTINGS = {
    "cloze": {"epochs": 10},
    "linear": {"epochs": 2},
    "mlp": {"hidden": 32, "learning_rate": 0.02, "epochs": 15},
    "bilstm": {"hidden": 8, "learning_rate": 0.02, "epochs": 8, "negatives": "all"},
    "bert": {"learning_rate": 0.005, "epochs": 14, "negatives": "all"},
}


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
@pytest.mark.parametrize("model", SETTINGS)
def test_a_model_learns_on_cuda_and_scores_the_same_on_a_cpu(shop, masked_model, tmp_path, model, precision):
    settings = SETTINGS[model] | ({"encoder": masked_model} if model in ("cloze", "bert") else {})
    corpustools.train_one_anaphora(
        *shop, tmp_path / "m", model=model, device="cuda", precision=precision, **settings
    )
    on_cuda, on_cpu = (corpustools.predict(tmp_path / "m", shop[0], device=name) for name in ("cuda", "cpu"))
    assert corpustools.evaluate_one_anaphora(shop[1], on_cuda)["pipeline"]["f1"] > 0.9
    assert on_cuda.drop_columns("score").equals(on_cpu.drop_columns("score"))
    assert on_cuda["score"].to_pylist() == pytest.approx(on_cpu["score"].to_pylist(), abs=1e-3)
