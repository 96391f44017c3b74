import pytest
from hydra import compose, initialize_config_dir

from ragtriage.base.errors import UserError
from ragtriage.config.composing import load_settings, parse_overrides


def test_values_that_hydra_cannot_parse_are_strings():
    words = [
        "judge=ollama",
        "judge.model=café, au lait",
        "judge.temperature=null",
        "metrics=clarity,x",
    ]
    settings = load_settings(parse_overrides(words))
    assert (settings.judge.model, settings.judge.temperature) == ("café, au lait", None)
    assert settings.metrics == ["clarity", "x"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"judge": "gpt"}, "no judge 'gpt': use anthropic, azure, cascade"),
        ({"scoring.tua": 1}, "Did you mean scoring.tau"),
        ({"judge.model": "m"}, "no setting judge.model with judge=local"),
        ({"scoring.tau": 7}, "scoring.tau: Input should be less than or equal to 1"),
        ({"run.name": "../up"}, "names one folder"),
        ({"judge": "openai", "judge.api_key_env": "sk-secret"}, "not the key"),
        ({"judge": "openai", "judge.base_url": "http://me:sk-secret@127.0.0.1/v1"}, "api_key_env"),
    ],
)
def test_a_bad_setting_is_named_without_echoing_a_key(overrides, message):
    with pytest.raises(UserError, match=message) as refused:
        load_settings(overrides)
    assert "sk-secret" not in str(refused.value)


def test_the_callers_own_hydra_is_left_alone(tmp_path):
    (tmp_path / "theirs.yaml").write_text("x: 1")
    with initialize_config_dir(str(tmp_path), version_base=None):
        assert load_settings().judge.name == "local"
        assert compose("theirs").x == 1
