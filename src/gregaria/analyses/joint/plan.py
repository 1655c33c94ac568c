"""The jobs that learn the likelihood and sample the joint posterior."""

from collections.abc import Iterator

from gregaria.analyses.joint.attempts import CENTRINGS
from gregaria.analyses.joint.brief import ALGORITHM, Brief
from gregaria.analyses.joint.files import DRAWS, POSTERIOR, REFINERS, ROUNDS, TABLES, WORK
from gregaria.analyses.joint.settings import Effort, JointSettings
from gregaria.analyses.posteriors.fittings import fittings_of
from gregaria.errors import GregariaError
from gregaria.jobs.analysis import Analysis
from gregaria.jobs.job import ALL, Cost, Job
from gregaria.jobs.ledger import Ledger
from gregaria.patches.law import PACE
from gregaria.store.naming import table_files

_SECONDS_PER_SIMULATION, _SECONDS_PER_PATCH = 8e-6, 2e-6  # to simulate a census and learn from it
_SECONDS_PER_DRAW_AND_UNIT = 2e-4
_STARTING_SECONDS = 10


class JointModel(Analysis[JointSettings]):
    name = "joint"
    settings = JointSettings

    def jobs(self) -> Iterator[Job]:
        brief, effort = Brief.of(self.study), self.study.settings.joint.effort
        units, patches = brief.design.size, max(treatment.patches for treatment in brief.treatments)
        learning = effort.simulations * (_SECONDS_PER_SIMULATION + _SECONDS_PER_PATCH * patches)
        sampling = effort.draws * (10 + units) * _SECONDS_PER_DRAW_AND_UNIT
        # Each job is given only the settings that it uses, so that longer chains need no new likelihood.
        to_learn = {"brief": brief, "effort": Effort(simulations=effort.simulations)}
        to_sample = {"brief": brief, "effort": Effort(simulations=effort.simulations, draws=effort.draws)}
        explored = [f"{WORK}/round-{ROUNDS}.h5"]
        refined = [f"{WORK}/refined-{number}.h5" for number in range(REFINERS)]
        chains = [f"{WORK}/chain-{number}.h5" for number in range(effort.chains)]

        yield self.job(
            "explore_likelihood", arguments=to_learn, makes=explored, **_terms(learning / 2 + sampling, 5e6)
        )
        for number, out in enumerate(refined):
            yield self.job(
                "refine_likelihood",
                part=str(number),
                arguments=to_learn | {"number": number},
                needs=explored,
                makes=[out],
                **_terms(learning / 2 / REFINERS, 1e6),
            )
        for number, out in enumerate(chains):
            yield self.job(
                "joint_chain",
                part=str(number),
                arguments=to_sample | {"number": number},
                needs=refined,
                makes=[out],
                **_terms(sampling, 64 * effort.draws * units),
            )
        trainings, all_chains = max(effort.budget / effort.simulations, 1), effort.chains * sampling
        mending = trainings * (learning + (CENTRINGS + 1) * all_chains)
        longest = 2 * (mending + effort.most_thinning * all_chains)  # for two laws
        stored = 32 * effort.chains * effort.draws * len(brief.treatments)
        yield self.job(
            "joint_posterior",
            arguments={"brief": brief, "effort": effort},
            needs=chains,
            makes=[POSTERIOR, DRAWS, *table_files(*TABLES)],
            targets=(ALL, "effects"),
            algorithm=ALGORITHM,
            cost=Cost(3 * _STARTING_SECONDS + 3 * all_chains, 120 + longest, stored, stored),
            megabytes=2000,
        )

    def check(self) -> None:
        settings = self.study.settings
        known = [*settings.model.law.parameters, PACE]
        for name in settings.joint.effect_sd.keys() - set(known):
            raise GregariaError(f"joint.effect_sd: {name!r} is not one of {', '.join(known)}. Correct it.")

    def page_tables(self) -> list[str]:
        return ["abc_agreement"] * bool(fittings_of(self.study))

    def verdict(self, ledger: Ledger) -> list[str]:
        if not ledger.has(POSTERIOR):
            return []
        from gregaria.analyses.joint.report.findings import verdict_lines
        from gregaria.analyses.joint.report.results import Results

        return verdict_lines(Results(self.study, ledger.store))


def _terms(seconds: float, stored_bytes: float) -> dict:
    cost = Cost(_STARTING_SECONDS + seconds, 120 + 2 * seconds, stored_bytes, stored_bytes)
    return {"algorithm": ALGORITHM, "targets": (), "cost": cost}
