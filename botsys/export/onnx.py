"""Each model as an ONNX graph, from the game's own features to probabilities or a value."""

import json
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
from onnx import helper

from botsys.bots.catalog import trainers_of
from botsys.bots.instant import ActorBot
from botsys.bots.trained import TrainedBot
from botsys.bots.weakened import handicap_at
from botsys.engine.game import playable
from botsys.engine.spec import GameSpec
from botsys.export.graph import Graph
from botsys.export.portable import Portable, routes_of
from botsys.learning.actor import LOG_TRUSTS, ActorTrainer
from botsys.learning.companion import Companion
from botsys.learning.value import SCORE, PositionValueTrainer, valuation_of
from botsys.models.levels import NAMED_LEVELS
from botsys.models.levels_file import read_levels
from botsys.models.lookup import LookupModel
from botsys.models.network import Network
from botsys.models.registry import ModelSet
from botsys.support.arrays import Floats

OPSET, IR_VERSION = 15, 8
"""The newest ONNX versions that every release of Unity's Sentis reads."""


def onnx_files(game: GameSpec, models: ModelSet, is_single: bool = False) -> dict[str, bytes]:
    """A graph for each model that plays, and `models.json`, which names their inputs."""
    files, listed = {}, []
    for trainer in TrainedBot(trainers_of(game), models).trainers:
        if trainer.model_set == "*":
            continue
        portable = Portable.of(game, trainer, models.models[trainer.name])
        graph = Graph(np.float32 if is_single else np.float64)
        build = _value if isinstance(trainer, PositionValueTrainer) else _policy
        about = {"file": f"{trainer.name}.onnx", "features": trainer.features}
        listed.append(about | build(graph, portable, game))
        files[f"{trainer.name}.onnx"] = _serialised(graph, trainer.name, listed[-1])
    levels = read_levels(models.folder)
    named = {name: levels[number] for name, number in NAMED_LEVELS.items() if number in levels}
    about_all = {
        "format": 1,
        "game": game.name,
        "model_version": models.version,
        "slacks": {name: handicap_at(level.from_features).slack for name, level in named.items()},
        "leans": {name: level.lean for name, level in named.items()},
        "levels": {
            number: {size: each._asdict() for size, each in level.from_features.items()}
            for number, level in levels.items()
        },
        "models": listed,
    }
    text = json.dumps(about_all, indent=1, ensure_ascii=False)
    return files | {"models.json": f"{text}\n".encode()}


def _policy(graph: Graph, portable: Portable, game: GameSpec) -> dict[str, Any]:
    trainer, columns = portable.trainer, portable.model.layout.columns
    features = graph.input("features", ["batch", len(trainer.features)])
    about: dict[str, Any] = {}
    if not isinstance(trainer, Companion):
        about["routes"] = routes_of(trainer)
    if isinstance(trainer, ActorTrainer) and isinstance(portable.model, Network):
        scale = portable.model.afterstate_scale
        about["actor"] = {"scale": scale, "log_trusts": LOG_TRUSTS, **ActorBot.breadth._asdict()}
    if trainer.kind in ("yes-no", "multiple-choice") and not isinstance(trainer, Companion):
        is_own = len(game.options) == 2 and {*columns} <= {*game.options}
        yes_no = game.options if is_own else ("no", "yes")
        about["options"] = names = yes_no if trainer.kind == "yes-no" else columns
        shape: list[int | str] = ["batch", len(names)]
        options = graph.constant(np.equal.outer(names, columns)[None].astype(np.float64))
    else:
        about["columns"], shape = columns, ["batch", "options"]
        options = graph.input("options", [*shape, len(columns)])

    scores = offered = _scores(graph, portable, features, options)
    if trainer.kind != "yes-no" or "columns" in about:
        offered = graph("Where", graph("Equal", graph.input("legal", shape), 0.0), -np.inf, scores)
    if portable.model.greedy:
        best = graph.flag("Equal", offered, graph("ReduceMax", offered, axes=[-1]))
        chances = graph("Div", best, graph("ReduceSum", best, [-1]))
    else:
        chances = graph("Softmax", offered, axis=-1)
    graph.output("probabilities", chances, shape)
    graph.output("scores", scores, shape)
    return about


def _value(graph: Graph, portable: Portable, game: GameSpec) -> dict[str, Any]:
    valuation = valuation_of(portable.model)
    features = graph.input("features", ["batch", len(portable.trainer.features)])
    output = graph.pick(_scores(graph, portable, features, graph.constant([[[1.0]]])), 0)
    if valuation.goal == "win":
        value = graph("Tanh", graph("Div", output, 2.0))
    else:
        to_come = graph("Add", graph("Mul", output, float(valuation.unit)), float(valuation.centre))
        own = graph.pick(features, len(portable.trainer.features) + SCORE)
        value = graph("Add", own, to_come)
    graph.output("value", value, ["batch"])
    nexts = [None, *(topic.name for topic in playable(game).topics)]
    return {"next": nexts, "picks_moves": valuation.picks_moves, "valuation": asdict(valuation)}


def _scores(graph: Graph, portable: Portable, features: str, options: str) -> str:
    """(batch, options): each option's score. `options` may have one row for the whole batch."""
    if scaled := portable.option.inputs:
        plain = len(portable.model.layout.columns) - scaled
        last = graph.follow(portable.option, graph.pick(options, range(plain, plain + scaled)))
        options = (
            graph("Concat", graph.pick(options, range(plain)), last, axis=-1) if plain else last
        )
    state = graph.follow(portable.state, features)
    block = graph.index(graph.pick(state, 0))
    if isinstance(portable.model, Network):
        inputs = graph.pick(state, range(1, portable.inputs + 1))
        return _network(graph, portable.model, block, inputs, options)
    return graph.total(graph("Mul", options, _worths(graph, portable, block, state)))


def _worths(graph: Graph, portable: Portable, block: str, state: str) -> str:
    """(batch, 1, columns): what a 1 in each column adds to a score."""
    _, columns, width = portable.table_shape
    weights = portable.model.weights.reshape(-1, columns, width).transpose(0, 2, 1)
    parts, count = [], portable.inputs
    if count:
        inputs = graph("Unsqueeze", graph.pick(state, range(1, count + 1)), [1])
        parts.append(graph("MatMul", inputs, graph("Gather", weights[:, :count], block)))
    if isinstance(portable.model, LookupModel) and width > count:
        entries = graph.index(graph.pick(state, range(count + 1, len(portable.state.outputs))))
        first = graph("Mul", graph("Unsqueeze", block, [1]), width - count)
        found = graph(
            "Gather", weights[:, count:].reshape(-1, columns), graph("Add", first, entries)
        )
        parts.append(graph("ReduceSum", found, [1]))
    return graph("Add", *parts) if len(parts) > 1 else parts[0]


def _network(graph: Graph, model: Network, block: str, inputs: str, options: str) -> str:
    first, second, inward, outward, pooling = model.layers
    flags = len(model.term_scaling) + np.arange(model.blocks.max() + 1)

    def times(weights: Floats) -> str:
        """`inputs @ weights`. The graph has no one-hot input for the block, so add its row."""
        rest = np.delete(weights[: model.input_count], flags, axis=0)
        return graph("Add", graph("MatMul", inputs, rest), graph("Gather", weights[flags], block))

    state, pooled = times(first), first[model.input_count :]
    for records, (own, context) in zip(model.records, pooling, strict=True):
        fields = graph("MatMul", graph("Gather", inputs, records.places, axis=1), own)
        embeddings = graph("Relu", graph("Add", fields, graph("Unsqueeze", times(context), [1])))
        for reduction in "ReduceMean", "ReduceMax":
            weights, pooled = np.split(pooled, [records.units])
            summary = graph(reduction, embeddings, axes=[1], keepdims=0)
            state = graph("Add", state, graph("MatMul", summary, weights))
    shared = graph("Add", graph("MatMul", graph("Relu", state), second[:-1]), second[-1])
    hidden = graph("Add", graph("Unsqueeze", shared, [1]), graph("MatMul", options, inward))
    output = graph("Add", graph("MatMul", options, outward[:-1]), outward[-1])
    return graph.total(graph("Mul", graph("Relu", hidden), output))


def _serialised(graph: Graph, name: str, about: dict[str, Any]) -> bytes:
    model = helper.make_model(
        helper.make_graph(graph.nodes, name, graph.inputs, graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="botsys",
        producer_version=version("botsys"),
    )
    helper.set_model_props(model, {key: json.dumps(value) for key, value in about.items()})
    serialised: bytes = model.SerializeToString()
    return serialised
