import pytest

from skillrail import Refusal
from skillrail.sdk.secrets import Redactor
from skillrail.settings import BUNDLED, Schedule, Settings, load_settings


@pytest.fixture
def written(tmp_path, monkeypatch):
    def write(text):
        (tmp_path / "skillrail.yaml").write_text(text)
        monkeypatch.chdir(tmp_path)

    return write


def test_the_environment_overrides_the_file_field_by_field(written, monkeypatch):
    written(
        "lease_seconds: 9\nchannels:\n  Team: {kind: dingtalk, url: 'https://a.test/x'}\nllm:\n"
    )
    monkeypatch.setenv("SKILLRAIL_LEASE_SECONDS", "3")
    monkeypatch.setenv("SKILLRAIL_CHANNELS__TEAM__SECRET", "123456789")
    monkeypatch.setenv("SKILLRAIL_PERMISSIONS", "a.read, b.*")
    settings = load_settings()
    assert (settings.lease_seconds, settings.permissions) == (3, ["a.read", "b.*"])
    team = settings.channels["team"]
    assert (team.kind, team.secret.get_secret_value()) == ("dingtalk", "123456789")


def test_an_empty_list_of_permissions_grants_none(monkeypatch):
    monkeypatch.setenv("SKILLRAIL_PERMISSIONS", "")
    assert load_settings().permissions == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lease_secnds: 3", "lease_secnds"),
        ("timezone: Mars/Base", "timezone"),
        ("api_token: hunter2-secret: x", "line 1"),
        ("- a list", "name: value"),
        ("schedules: {a: {cron: every friday, skills: [x]}}", "no cron expression"),
        ("schedules: {a: {cron: '@reboot', skills: [x]}}", "not one of @hourly"),
    ],
)
def test_bad_settings_name_the_cause_and_no_secret(written, text, cause):
    written(text)
    with pytest.raises(Refusal, match=cause) as refused:
        load_settings()
    assert "hunter2" not in refused.value.message


def test_the_annotated_file_shows_every_setting_and_is_valid(written):
    lines = (BUNDLED / "config" / "skillrail.yaml").read_text().splitlines()
    written("\n".join(line.removeprefix("#") for line in lines if not line.startswith("##")))
    assert load_settings().model_fields_set == set(Settings.model_fields)


def test_secrets_are_masked_wherever_the_settings_keep_them():
    redact = Redactor(
        Settings(
            redis_url="redis://:redis-password@db.test",
            llm={"api_key": "sk-llm-key"},
            channels={"t": {"url": "https://chat.test/send?access_token=chat-token"}},
            skills={"s": {"config": {"headers": {"Authorization": "Bearer tracker-token"}}}},
        )
    )
    said = {
        "a": ["redis-password sk-llm-key"],
        "b": "GET /send?access_token=chat-token tracker-token",
    }
    assert redact(said) == {"a": ["*** ***"], "b": "GET /send?access_token=*** ***"}


@pytest.mark.parametrize(("name", "cron"), [("@daily", "0 0 * * *"), ("@WEEKLY", "0 0 * * 0")])
def test_cron_s_names_for_common_times_are_understood(name, cron):
    assert Schedule(cron=name, skills=["x"]).cron == cron


def test_arguments_override_the_environment_and_the_file(written, monkeypatch):
    written("lease_seconds: 9\nllm: {model: from-file, timeout: 5}\n")
    monkeypatch.setenv("SKILLRAIL_LEASE_SECONDS", "3")
    settings = Settings(lease_seconds=4, llm={"model": "given"})
    assert (settings.lease_seconds, settings.llm.model, settings.llm.timeout) == (4, "given", 5)
    with pytest.raises(Refusal, match="lease_secnds"):
        Settings(lease_secnds=4)


def test_a_variable_holds_json_only_where_text_cannot_be_meant(monkeypatch):
    monkeypatch.setenv("SKILLRAIL_LLM__HEADERS", '{"X-Team": "ops"}')
    monkeypatch.setenv("SKILLRAIL_SKILLS__MAIL__CONFIG__PASSWORD", "[1234]")
    monkeypatch.setenv("SKILLRAIL_STORAGE_OPTIONS__CLIENT_KWARGS__VERIFY", "false")
    settings = Settings()
    assert list(settings.llm.headers) == ["X-Team"]
    assert settings.skills["mail"].config == {"password": "[1234]"}
    assert settings.storage_options == {"client_kwargs": {"verify": False}}
