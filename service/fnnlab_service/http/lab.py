"""What a request handler can reach."""

from flask import current_app

from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.delivery.key_sets import KeySets
from fnnlab_service.delivery.lti_services import Services
from fnnlab_service.delivery.outgoing import Outgoing
from fnnlab_service.delivery.rosters import Rosters
from fnnlab_service.delivery.scores import Scores
from fnnlab_service.delivery.signing import Signer
from fnnlab_service.http.waiting import Waiters
from fnnlab_service.store.store import Store
from fnnlab_shared.settings import Settings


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
