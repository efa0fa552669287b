"""One tab's own copy of the work that it shows."""

import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import BinaryIO

from metrics_core.policy import Policy
from metricscope.project.corrections import corrected
from metricscope.project.entries import Entries, entries_of
from metricscope.project.ledger import Draft, Ledger
from metricscope.project.project import Dataset, Project, files_in
from metricscope.project.settings import Settings
from metricscope.readers.files import Files, InputFile
from metricscope.server.workspace import Address, Attempt, Loaded, Visitor, Workspace
from metricscope.study.base import Study
from metricscope.study.memo import Memo


@dataclass(frozen=True)
class Offer:
    """A link's policy, which this tab alone shows in place of the `decided` one."""

    model: str
    label: str
    shown: Policy
    decided: Policy
    had_own: bool


class WorkingCopy:
    """Change `project`, and `sync` shares the difference. `is_open` is whether it is connected."""

    workspace: Workspace

    def __init__(self, visitor: Visitor, workspace: Workspace, is_open: Callable[[], bool]) -> None:
        self.visitor, self._is_open = visitor, is_open
        # A run that was replaced by a newer one goes on for a moment.
        self._lock = threading.RLock()
        self._uploads: list[InputFile] = []
        self.open(workspace)
        with visitor.lock:
            visitor.viewers.add(self)

    def open(self, workspace: Workspace) -> None:
        with self._lock:
            self._draft, self.workspace = Draft(workspace.ledger), workspace
            self.offer: Offer | None = None
            # A study that the workspace does not hold: of data not yet shared, or since replaced.
            self._apart: Loaded | None = None
            self._synced = entries_of(self.project)

    def is_open(self) -> bool:
        return self._is_open()

    @property
    def project(self) -> Project:
        return self._draft.project

    @property
    def ledger(self) -> Ledger:
        return self._draft.ledger

    @property
    def revision(self) -> str:
        """It changes with the study, for keys of widgets and caches."""
        mark = self.project.dataset.mark
        changed = self.project.corrections and self.study.digests.get("corrections")
        return f"{mark}-{changed[:8]}" if changed else mark

    @property
    def study(self) -> Study:
        return corrected(self._loaded().study, self.project.corrections)

    @property
    def views(self) -> Memo:
        if (study := self.study).uncorrected is None:
            return self._loaded().views
        return study.remember("views", lambda: Memo(6))

    @property
    def heard(self) -> deque[str]:
        return self.visitor.heard

    @property
    def attempt(self) -> Attempt | None:
        return self.visitor.attempts.get(self.workspace.address)

    @property
    def is_edited(self) -> bool:
        return entries_of(self.project) != self._synced

    def _loaded(self) -> Loaded:
        if (apart := self._apart) and apart.dataset is self.project.dataset:
            return apart
        loaded = self.workspace.read(self.project.dataset)
        self._apart = None if loaded is self.workspace.loaded else loaded
        return loaded

    def sync(self) -> list[str]:
        """Commit this tab's edits and take in the others'. Returns the names of refused edits.

        Edits that cannot be saved raise InputError, and are tried again next time.
        """
        with self._lock:
            if kept := self.workspace.successor:
                self.workspace, self._draft.ledger, self._draft.number = kept, kept.ledger, -1
            offer = self.withdraw_offer()
            try:
                refused = self._draft.sync()
            finally:
                if offer:
                    self.try_out(offer.model, offer.label, offer.shown)
            apart = self._apart
            if apart and (apart.dataset is not self.project.dataset or self.workspace.adopt(apart)):
                self._apart = None
            before, self._synced = self._synced, entries_of(self.project)
            self._uploads = []
        # A project has its own copies of the uploads that it took in.
        if self.ledger.name is not None and before != self._synced:
            self.visitor.tidy()
        return refused

    def try_out(self, model: str, label: str, policy: Policy) -> None:
        """Show a policy in this tab, without saving it."""
        with self._lock:
            settings = self.project.settings
            decided, had_own = settings.policy(model, label), (model, label) in settings.policies
            if policy != decided:
                settings.policies[model, label] = policy
                self.offer = Offer(model, label, policy, decided, had_own)

    def accept_offer(self) -> None:
        self.offer = None

    def withdraw_offer(self) -> Offer | None:
        """Put the decided policy back, unless the user has chosen yet another since."""
        with self._lock:
            offer, self.offer, policies = self.offer, None, self.project.settings.policies
            if offer is None or policies.get((offer.model, offer.label)) != offer.shown:
                return None
            policies[offer.model, offer.label] = offer.decided
            if not offer.had_own:
                del policies[offer.model, offer.label]
            return offer

    def show(self, project: Project, study: Study | None = None) -> None:
        """Put a project in place of the present one. If it cannot be read, nothing changes."""
        if project.dataset is not self.project.dataset:
            self._apart = Loaded(project.dataset, study or project.dataset.read())
            if project.settings.today not in self._apart.study.models:
                project.settings.today = None
        self._draft.project = project
        self.visitor.attempts.pop(self.workspace.address, None)
        self.tidy()

    def load(self, dataset: Dataset, keep_work: bool) -> None:
        """Read a dataset. If that raises InputError, everything stays as it was.

        New work replaces the visitor's other unsaved data, except what another tab is showing.
        """
        study = dataset.read()
        if keep_work:
            self.show(self.project.with_dataset(dataset), study)
            return
        visitor, project = self.visitor, Project(dataset, self._prices_for(study))
        visitor.attempts.pop(self.workspace.address, None)
        in_use = [other.workspace for other in visitor.open_tabs() if other is not self]
        for replaced in visitor.own():
            if replaced not in in_use:
                visitor.forget(replaced)
                replaced.erase()
        address = Address("data", secrets.token_hex(4))
        fresh = visitor.unsaved[address] = Workspace(address, Ledger(project), visitor.last_seen)
        fresh.adopt(Loaded(dataset, study))
        self.open(fresh)
        self.tidy()

    def _prices_for(self, study: Study) -> Settings:
        """The visitor's volume, currency, costs and goals hold for new data; policies do not."""
        candidates = [self.project, *(each.ledger.project() for each in self.visitor.own())]
        own = next((each.settings for each in candidates if not each.dataset.example), Settings())
        labels = own.labels
        kept = {n: replace(labels[n], policy=Policy()) for n in study.labels if n in labels}
        carried = Settings(labels=kept, volume=own.volume, currency=own.currency, review=own.review)
        return replace(carried, unit=study.natural_unit)

    def fail(self, attempt: Attempt) -> None:
        self.visitor.attempts[self.workspace.address] = attempt
        self.tidy()

    def keep(self, uploads: Iterable[tuple[str, BinaryIO]]) -> Files:
        """Store uploads. They last until `tidy`, and after it if the project uses them."""
        return self.visitor.keep(uploads, self._uploads)

    def files(self) -> list[InputFile]:
        return [*self._uploads, *_files_of(self._synced)]

    def tidy(self) -> None:
        self._uploads = _files_of(entries_of(self.project))
        self.visitor.tidy()


def _files_of(entries: Entries) -> list[InputFile]:
    return [file for value in entries.values() for file in files_in(value)]
