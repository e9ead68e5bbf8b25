"""The four neural methods, on tiny random models of their real architectures, and T5 with its real weights."""

import string
import sys
from importlib.util import find_spec

import pytest

from issuefold.backlog import IssuefoldError, methods
from issuefold.issue import Issue, Ref
from issuefold.summarize import seq2seq
from issuefold.summarize.brief import Settings
from issuefold.text.report import Report

WORDS = """export drops the last page of a table when printing works editor crashes saving long file with pictures
again today summarize:""".split()  # noqa: SIM905
SPECIAL = ["<pad>", "</s>", "<unk>", "<s>", "<doc-sep>"]
SIZES = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
SIZES |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "init_std": 0.5}
ARCHITECTURES = {
    "t5": ("t5", {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}),
    "bart": ("bart", SIZES),
    "pegasus": ("pegasus", SIZES),
    "primera": ("led", SIZES | {"attention_window": 16, "max_encoder_position_embeddings": 4096}),
}


@pytest.fixture(scope="session")
def transformers(needs):
    if not (find_spec("torch") and find_spec("transformers")):
        needs("the neural extra is not installed")
    import transformers

    return transformers


@pytest.fixture(scope="session")
def tiny(transformers, tmp_path_factory):
    """Each method's model folder. A word of `WORDS` is one token."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    vocabulary = {token: at for at, token in enumerate(dict.fromkeys([*SPECIAL, *WORDS, ".", *string.digits]))}
    core = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Split(".", "isolated"), pre_tokenizers.Digits(True)]
    )
    core.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 3), ("</s>", 1)])
    named = dict(zip(("pad_token", "eos_token", "unk_token", "bos_token"), SPECIAL, strict=False))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core, extra_special_tokens=SPECIAL[4:], **named)
    ids = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 3, "decoder_start_token_id": 0}
    folders = {}
    for method, (architecture, sizes) in ARCHITECTURES.items():
        transformers.set_seed(0)
        config = transformers.AutoConfig.for_model(architecture, vocab_size=len(vocabulary), **ids, **sizes)
        model = transformers.AutoModelForSeq2SeqLM.from_config(config)
        model.generation_config.update(
            min_length=12, max_length=24, forced_eos_token_id=1, suppress_tokens=[0, 2, 3, 4]
        )
        folders[method] = tmp_path_factory.mktemp(method)
        model.save_pretrained(folders[method])
        tokenizer.save_pretrained(folders[method])
    return folders


@pytest.fixture
def calls(transformers, monkeypatch):
    """The arguments of each real call of `generate`, with the number of beams that it used."""
    seen = []
    generate = transformers.GenerationMixin.generate

    def watched(model, **arguments):
        seen.append(arguments | {"beams": model.generation_config.num_beams})
        return generate(model, **arguments)

    monkeypatch.setattr(transformers.GenerationMixin, "generate", watched)
    return seen


def reports(*bodies):
    return [Report(Issue(Ref("", "p", str(key)), title="export drops", body=body)) for key, body in enumerate(bodies)]


def prose(sentences):
    return "\n\n".join(f"the editor crashes when saving page {number}." for number in range(sentences))


@pytest.mark.parametrize("method", ARCHITECTURES)
def test_generated_text_is_labelled_and_is_nobodys_quote(backlog, saved, tiny, calls, method):
    backlog.import_(saved([{"key": key, "title": "export drops", "author": "kim", "body": prose(9)} for key in (1, 2)]))
    brief = backlog.brief(method=method, model=tiny[method])
    (section,) = brief.sections
    assert (brief.generated, section.role) == (True, "generated")
    assert brief.text
    assert not any(token in brief.text for token in SPECIAL)
    assert {(quote.author, quote.part, quote.end, *quote.notes) for quote in section.quotes} == {
        (None, "generated", 0, "not a quote")
    }
    assert {call["beams"] for call in calls} == {4}
    assert not backlog.brief(method="mdns").generated


@pytest.mark.parametrize(("method", "window"), [("t5", 512), ("bart", 512), ("pegasus", 1024)])
def test_sections_are_batched_and_lose_no_token(tiny, calls, method, window):
    methods.summarize(reports(prose(70), prose(70)), method, Settings(words=1, model=str(tiny[method])))
    batches = [call["input_ids"] for call in calls]
    assert len(batches[0]) > 1
    assert window - 12 < batches[0].shape[1] <= window
    assert sum(int((batch == len(SPECIAL) + WORDS.index("editor")).sum()) for batch in batches) == 140
    has_prefix = batches[0][:, 1] == len(SPECIAL) + WORDS.index("summarize:")
    assert has_prefix.tolist() == [method == "t5"] * len(has_prefix)


def test_a_sentence_longer_than_a_section_is_cut_and_kept(tiny, calls):
    methods.summarize(reports("the table " * 600), "bart", Settings(words=1, model=str(tiny["bart"])))
    assert sum(int((call["input_ids"] == len(SPECIAL) + WORDS.index("table")).sum()) for call in calls) == 600


def test_code_logs_and_links_never_reach_the_model(tiny, calls):
    body = "printing works\n\n```\npictures(pictures);\n```\n\nhttps://example.org/pictures"
    methods.summarize(reports(body), "bart", Settings(words=1, model=str(tiny["bart"])))
    tokens = [*SPECIAL, *WORDS, "."]
    assert [tokens[at] for at in calls[0]["input_ids"][0]][1:-1] == ["export", "drops", ".", "printing", "works", "."]


def test_primera_attends_globally_to_the_start_and_each_separator(tiny, calls):
    methods.summarize(reports(prose(2), prose(3), prose(1)), "primera", Settings(words=1, model=str(tiny["primera"])))
    (ids,), (is_global,) = calls[0]["input_ids"], calls[0]["global_attention_mask"]
    assert [SPECIAL[at] for at in ids[is_global.bool()]] == ["<s>", "<doc-sep>", "<doc-sep>", "<doc-sep>"]


def test_a_huge_group_is_read_only_as_far_as_the_length_needs(tiny, calls):
    methods.summarize(reports(prose(3000)), "bart", Settings(words=1, model=str(tiny["bart"])))
    assert len(calls) == 1


def test_reports_without_prose_generate_nothing(tiny, calls):
    silent = Report(Issue(Ref("", "p", "1"), body="```\nmain();\n```"))
    (section,) = methods.summarize([silent], "t5", Settings(model=str(tiny["t5"])))
    assert section.quotes == calls == []


def test_generated_text_is_kept_beside_the_store(backlog, saved, tiny, calls, tmp_path):
    backlog.import_(saved([{"key": 1, "body": prose(20)}]))
    first = backlog.brief(method="bart", model=tiny["bart"])
    made = len(calls)
    assert backlog.brief(method="bart", model=tiny["bart"]) == first
    assert len(calls) == made
    for entry in (tmp_path / "issues-generated").glob("*.json"):
        entry.write_text("{")
    assert backlog.brief(method="bart", model=tiny["bart"]) == first
    assert len(calls) == 2 * made


def test_the_command_labels_generated_text(cli, saved, tiny):
    report = saved(f"export drops\n{prose(9)}", "1.txt")
    printed = cli("brief", report, "--method", "pegasus", "--model", tiny["pegasus"]).stdout
    assert "Generated" in printed
    assert "not a quote" in printed


@pytest.mark.parametrize(
    ("lacking", "advice"),
    [("config.json", "hf download"), ("model.safetensors", "hf download"), ("tokenizer*", "no tokenizer")],
)
def test_an_incomplete_folder_says_how_to_mend_it(tiny, tmp_path, lacking, advice):
    for file in tiny["bart"].iterdir():
        if not file.match(lacking):
            (tmp_path / file.name).write_bytes(file.read_bytes())
    with pytest.raises(IssuefoldError, match=advice):
        methods.summarize(reports(prose(3)), "bart", Settings(model=str(tmp_path)))


def test_an_encoder_without_its_decoder_is_refused(transformers, tiny, tmp_path):
    transformers.T5EncoderModel.from_pretrained(tiny["t5"]).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny["t5"]).save_pretrained(tmp_path)
    with pytest.raises(IssuefoldError, match="lacks some layers"):
        methods.summarize(reports(prose(3)), "t5", Settings(model=str(tmp_path)))


def test_a_wrong_model_is_refused(tiny, tmp_path):
    with pytest.raises(IssuefoldError, match="is a t5 model"):
        methods.summarize(reports(prose(3)), "bart", Settings(model=str(tiny["t5"])))
    with pytest.raises(IssuefoldError, match="no folder"):
        methods.summarize(reports(prose(3)), "bart", Settings(model=str(tmp_path / "absent")))


def test_a_model_that_cannot_be_downloaded_gives_the_command(cli, saved, transformers, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = cli("brief", saved("Crash\nIt crashes.", "1.txt"), "--method", "primera", status=1, **offline)
    assert "hf download allenai/PRIMERA" in done.stderr


@pytest.mark.parametrize("method", ARCHITECTURES)
def test_a_missing_extra_gives_the_command(monkeypatch, method):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(IssuefoldError, match=r'pip install "\.\[neural\]"'):
        methods.summarize(reports("It crashes."), method, Settings(model="never/loaded"))


def test_t5_with_its_real_weights_reaches_the_length(backlog, demo, transformers, needs):
    from issuefold.summarize import t5

    try:
        seq2seq.Model(t5.FAMILY, t5.FAMILY.default_model, print).load()
    except IssuefoldError as error:
        needs(str(error))
    backlog.import_(demo)
    brief = backlog.brief("212", method="t5", words=90)
    assert "PDF" in brief.text
    assert 90 <= len(brief.text.split()) <= 130
