"""How each harness is pointed at the provider, and what its files are able to reveal.

Every setup turns off telemetry and update checks. Retries keep their defaults, unless those take minutes.
"""

import json
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from tests.harnesses.script import GEMINI_MODEL, PROMPT

KEY = "-".join(["not", "a", "key"])
CLAUDE_MODEL = "claude-sonnet-4-5"
OPENAI_MODEL = "gpt-4o"


@dataclass(frozen=True)
class Setup:
    """The arguments and variables of a run, and the files to write in its home folder first."""

    arguments: list[str]
    env: dict[str, str]
    files: dict[str, str] = field(default_factory=dict)
    first: tuple[str, ...] = ()
    """The arguments of a run that sets it up."""


@dataclass(frozen=True)
class Record:
    """One record of a run, either the stored session or the captured output, and the facts that it holds."""

    has_prompt: bool = True
    has_calls: bool = True
    has_stop_reasons: bool = True
    has_running_tools: bool = True
    has_tokens: bool = True
    has_errors: bool = True
    has_statuses: bool = True
    has_calls_before_their_results: bool = True
    has_anything_before_a_result: bool = True
    ends_on_a_tool: bool = False


@dataclass(frozen=True)
class Harness:
    name: str
    package: str
    program: str
    source: str
    setup: Callable[[str], Setup]
    store: str
    session: Record
    capture: Record | None = None
    is_from_pypi: bool = False


def claude(url):
    output = ["--output-format", "stream-json", "--verbose", "--include-partial-messages"]
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_MAX_RETRIES": "2",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    return Setup(["-p", PROMPT, "--model", CLAUDE_MODEL, *output, "--allowedTools", "Bash"], env)


def codex(url):
    config = f"""
model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.scripted]
name = "Scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
stream_max_retries = 2
"""
    # Codex's sandbox needs kernel features that containers often lack, and the only command is our own job.
    arguments = ["exec", "--json", "--skip-git-repo-check", "--sandbox", "danger-full-access", PROMPT]
    return Setup(arguments, {"SCRIPTED_KEY": KEY}, {".codex/config.toml": config})


def opencode(url, *flags):
    config = {
        "autoupdate": False,
        "share": "disabled",
        "provider": {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}},
    }
    env = {
        "ANTHROPIC_API_KEY": KEY,
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        # opencode otherwise fetches its plug-in library as it starts.
        "npm_config_offline": "true",
    }
    arguments = ["run", *flags, "--format", "json", "--model", f"anthropic/{CLAUDE_MODEL}", *PROMPT.split()]
    return Setup(arguments, env, {".config/opencode/opencode.json": json.dumps(config)})


def opencode2(url):
    # Without this flag, the run is handed to a background service that outlives it.
    return opencode(url, "--standalone")


def pi(url):
    files = {".pi/agent/models.json": json.dumps({"providers": {"anthropic": {"baseUrl": url}}})}
    env = {"ANTHROPIC_API_KEY": KEY, "PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}
    return Setup(["--mode", "json", "--provider", "anthropic", "--model", CLAUDE_MODEL, "-p", PROMPT], env, files)


def gemini(url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    arguments = ["-p", PROMPT, "--model", GEMINI_MODEL, "--output-format", "stream-json", "--yolo", "--skip-trust"]
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}
    return Setup(arguments, env, {".gemini/settings.json": json.dumps(settings)})


def copilot(url):
    env = {
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": CLAUDE_MODEL,
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }
    return Setup(["-p", PROMPT, "--output-format", "json", "--allow-all-tools"], env)


def qwen(url):
    settings = {
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        # Its memory agent would otherwise take the scenario's replies.
        "memory": {"enableManagedAutoMemory": False},
    }
    output = ["--output-format", "stream-json", "--include-partial-messages"]
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY, "ANTHROPIC_MODEL": CLAUDE_MODEL}
    arguments = ["-p", PROMPT, "--auth-type", "anthropic", *output, "--yolo"]
    return Setup(arguments, env, {".qwen/settings.json": json.dumps(settings)})


def mini(url):
    env = {
        "OPENAI_API_BASE": f"{url}/v1",
        "OPENAI_API_KEY": KEY,
        "MSWEA_CONFIGURED": "1",
        "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "2",
        "MSWEA_COST_TRACKING": "ignore_errors",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    return Setup(["--task", PROMPT, "--model", f"openai/{OPENAI_MODEL}", "--yolo", "--exit-immediately"], env)


def cline(url):
    first = ("auth", "-p", "openai-compatible", "-k", KEY, "-m", OPENAI_MODEL, "-b", f"{url}/v1")
    settings = {".cline/data/settings/global-settings.json": json.dumps({"telemetryOptOut": True})}
    return Setup(["--yolo", PROMPT], {"CLINE_NO_AUTO_UPDATE": "1"}, settings, first)


def goose(url):
    env = {
        "GOOSE_PROVIDER": "openai",
        "GOOSE_MODEL": OPENAI_MODEL,
        "OPENAI_HOST": url,
        "OPENAI_API_KEY": KEY,
        "GOOSE_DISABLE_KEYRING": "1",
        "GOOSE_TELEMETRY_OFF": "1",
    }
    return Setup(["run", "--with-builtin", "developer", "--text", PROMPT], env)


HARNESSES = [
    Harness(
        name="claude",
        package="@anthropic-ai/claude-code",
        program="claude",
        source="claude",
        setup=claude,
        store=".claude/projects",
        session=Record(),
        capture=Record(has_prompt=False),
    ),
    Harness(
        name="codex",
        package="@openai/codex",
        program="codex",
        source="codex",
        setup=codex,
        store=".codex/sessions",
        session=Record(has_stop_reasons=False),
        capture=Record(has_prompt=False, has_calls=False, has_stop_reasons=False),
    ),
    Harness(
        name="opencode1",
        package="opencode-ai",
        program="opencode",
        source="opencode",
        setup=opencode,
        store=".local/share/opencode",
        session=Record(),
        capture=Record(has_prompt=False, has_running_tools=False),
    ),
    Harness(
        name="opencode2",
        package="@opencode/cli",
        program="opencode",
        source="opencode",
        setup=opencode2,
        store=".local/share/opencode",
        session=Record(),
        capture=Record(has_prompt=False, has_running_tools=False),
    ),
    Harness(
        name="pi",
        package="@earendil-works/pi-coding-agent",
        program="pi",
        source="pi",
        setup=pi,
        store=".pi/agent/sessions",
        session=Record(),
        capture=Record(),
    ),
    Harness(
        name="gemini",
        package="@google/gemini-cli",
        program="gemini",
        source="gemini",
        setup=gemini,
        store=".gemini/tmp",
        session=Record(has_stop_reasons=False, has_errors=False),
        capture=Record(has_stop_reasons=False, has_tokens=False, has_statuses=False),
    ),
    Harness(
        name="copilot",
        package="@github/copilot",
        program="copilot",
        source="copilot",
        setup=copilot,
        store=".copilot/session-state",
        session=Record(),
        capture=Record(has_stop_reasons=False, has_tokens=False),
    ),
    Harness(
        name="qwen",
        package="@qwen-code/qwen-code",
        program="qwen",
        source="qwen",
        setup=qwen,
        store=".qwen/projects",
        session=Record(has_stop_reasons=False),
        capture=Record(has_prompt=False, has_stop_reasons=False),
    ),
    Harness(
        name="mini",
        package="mini-swe-agent",
        is_from_pypi=True,
        program="mini",
        source="mini-swe-agent",
        setup=mini,
        store=".config/mini-swe-agent",
        session=Record(has_anything_before_a_result=False, ends_on_a_tool=True),
    ),
    Harness(
        name="cline",
        package="cline",
        program="cline",
        source="cline",
        setup=cline,
        store=".cline/data",
        session=Record(has_stop_reasons=False, has_statuses=False, ends_on_a_tool=True),
    ),
    Harness(
        name="goose",
        package=f"@aaif/goose-binary-{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}",
        program="goose",
        source="goose",
        setup=goose,
        store=".local/share/goose",
        session=Record(has_stop_reasons=False, has_calls_before_their_results=False),
    ),
]
