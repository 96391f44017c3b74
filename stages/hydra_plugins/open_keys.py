"""Lets `dvc exp run -S` add a rule or a generator's param. Hydra would want a + before a new key."""

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

for _name, _key in (("keys", "rules"), ("params", "params")):
    _open = OmegaConf.create({_key: OmegaConf.create({}, flags={"struct": False})})
    ConfigStore.instance().store(group="open", name=_name, node=_open, package="_global_")
