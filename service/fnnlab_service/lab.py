"""What a request handler can reach."""

from flask import current_app

from fnnlab_service.api.waiting import Waiters
from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.delivery.outgoing import Outgoing
from fnnlab_service.lti.key_sets import KeySets
from fnnlab_service.lti.rosters import Rosters
from fnnlab_service.lti.scores import Scores
from fnnlab_service.lti.services import Services
from fnnlab_service.lti.signing import Signer
from fnnlab_shared.settings import Settings
from fnnlab_shared.store.store import Store


class Lab:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self.classwork = Classwork(store, settings)
        self.outgoing = Outgoing(settings.allowed_hosts, settings.ca_file)
        self.signer, self.key_sets = Signer(store.platforms), KeySets(self.outgoing)
        services = Services(self.outgoing, self.signer)
        self.scores, self.rosters = (
            Scores(self.classwork, services),
            Rosters(self.classwork, services),
        )
        self.waiters = Waiters(store.events)


def lab() -> Lab:
    current: Lab = current_app.extensions["fnnlab"]
    return current
