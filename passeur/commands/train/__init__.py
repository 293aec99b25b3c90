from passeur.groups import PackageGroup

command = PackageGroup(__name__, help="Make a model from a corpus or a table.")
