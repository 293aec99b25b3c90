"""The `passeur` program."""

from passeur.groups import PackageGroup

main = PackageGroup("passeur.commands", help="Translate, rescore, score and predict, with models that you can train.")
