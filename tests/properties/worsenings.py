"""Every small step for the worse that an event's description allows, as the fields that change."""

from tests.properties.oracle import level_of
from tests.properties.plants import node_of
from tests.properties.published import LEVELS, MULTIPLIERS

# The answer to each of THERP's questions that makes for more dependence.
_BINDING = {"same_crew": True, "close_in_time": True, "same_place": True, "new_cues": False}


def _before(order, value):
    """The one just before it, in a list of its own, or none."""
    return list(order)[: list(order).index(value)][-1:]


def _higher(chance):
    return min(1, 1.5 * chance + 1e-4)


def _replaced(values, place, value):
    return [value if at == place else each for at, each in enumerate(values)]


def worse_levels(event):
    for factor, levels in MULTIPLIERS.items():
        counts_twice = factor.endswith("_time") and event.get("time_counts") == "probability"
        if factor.partition("_")[0] in event and not counts_twice:
            yield from ({factor: level} for level in _before(levels, event.get(factor, "nominal")))


def higher_figures(event):
    if "value" in event:
        yield {"value": _higher(event["value"])}
    for state, chance in event.get("fails", {}).items():
        yield {"fails": event["fails"] | {state: _higher(chance)}}
    for place, step in enumerate(event.get("steps", ())):
        worse = [step | {"hep": _higher(step["hep"])}]
        for at, recovery in enumerate(step["recoveries"]):
            for change in stronger_links(recovery):
                recoveries = _replaced(step["recoveries"], at, recovery | change)
                worse.append(step | {"recoveries": recoveries})
        yield from ({"steps": _replaced(event["steps"], place, each)} for each in worse)


def less_time(event):
    if "window" in event:
        required = event["decide"] + event["act"]
        # Just enough time, and then just too little.
        windows = (0.8 * event["window"], event["delay"] + required, event["delay"] + required - 1)
        yield from ({"window": each} for each in windows if each < event["window"])
        yield from ({time: event[time] + 3} for time in ("delay", "decide", "act"))


def stronger_links(link):
    if "dependence" in link:
        yield from ({"dependence": each} for each in _before(LEVELS[::-1], level_of(link)))
    yield from ({key: answer} for key, answer in _BINDING.items() if link.get(key) == (not answer))
    if "position" in link:
        yield {"position": link["position"] + 1}


def more_alarming(nodes, findings):
    """One finding moves a state toward the worst, or makes the worst likelier."""
    for instance, finding in findings.items():
        grades = nodes[node_of(instance)]["grades"]
        if isinstance(finding, dict):
            yield findings | {instance: finding | {"bad": 3 * finding["bad"]}}
        else:
            order = grades if finding in grades else [f"do({state})" for state in grades]
            yield from (findings | {instance: each} for each in _before(order, finding))


def without_explaining_away(plant):
    """With interventions in place of the findings below the top of the network.

    Given a finding on an effect, one cause that is worse makes the others better, and rightly so.
    """

    def kept(findings):
        plain = {}
        for instance, finding in findings.items():
            node = plant["nodes"][node_of(instance)]
            if not node["dynamic"] and not node["tables"]["first"]["parents"]:
                plain[instance] = finding
            elif isinstance(finding, str):
                plain[instance] = f"do({finding})" if finding in node["grades"] else finding
        return plain

    events = {
        name: event | {"evidence": kept(event["evidence"])} if "evidence" in event else event
        for name, event in plant["events"].items()
    }
    case = kept(plant["cases"]["case0"]) or {"node0": "fine"}
    return plant | {"events": events, "cases": {"case0": case}}
