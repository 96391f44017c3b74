"""Lets `dvc exp run -S rules.NAME=TEXT` add a rule. Hydra would otherwise want a + before a new key."""

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

_OPEN = OmegaConf.create({"rules": OmegaConf.create({}, flags={"struct": False})})
ConfigStore.instance().store(group="open", name="keys", node=_OPEN, package="_global_")
