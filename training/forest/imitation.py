"""DAgger and SEARN: trees that take their own last predictions as inputs.

Trees that have only seen the true past drift once it is replaced by their predictions. Both methods therefore run
the current policy over the training inputs, and teach the next trees the right outputs for the pasts that it made.
"""

import numpy as np

from models.arrays import Floats
from models.forest.model import Forest
from models.forest.trees import join
from training.forest.fitting import Fitter, Pairs


def dagger(fitter: Fitter, pairs: Pairs) -> Forest:
    """Each round fits new trees to the pasts of all rounds so far, the true one first."""
    histories = [pairs.targets]
    policy = fitter.fit(pairs, pairs.targets)
    while len(histories) < fitter.options.imitation_rounds:
        histories.append(roll_out(policy, pairs, expert_share=0))
        policy = fitter.fit(pairs.repeated(len(histories)), np.concatenate(histories))
    return policy


def searn(fitter: Fitter, pairs: Pairs) -> Forest:
    """The policy is a mixture, at first of the truth alone. Each round gives a share of it to new trees.

    Outputs are numbers, so the mixture is a weighted mean. What is left of the truth's share is dropped at the end.
    """
    rounds, step = fitter.options.imitation_rounds, fitter.options.searn_step
    policy = fitter.with_part_of_trees(rounds, 0).fit(pairs, pairs.targets)
    for done in range(1, rounds):
        expert_share = (1 - step) ** done
        learner = fitter.with_part_of_trees(rounds, done).fit(pairs, roll_out(policy, pairs, expert_share))
        policy = Forest(policy.schema, join([policy.trees, learner.trees], [(1 - step) * (1 - expert_share), step]))
    return policy


def roll_out(policy: Forest, pairs: Pairs, expert_share: float) -> Floats:
    """[N, D]: the past that the policy makes for itself, when the true outputs have `expert_share` in each step."""
    canvas, layout = policy.lay_out(pairs.inputs, pairs.lengths)
    policy.paint(canvas, layout.centres, layout.spread(pairs.targets), expert_share)
    return canvas.frames[layout.centres, len(policy.schema.inputs) :]
