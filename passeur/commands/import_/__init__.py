from passeur.groups import PackageGroup

command = PackageGroup(__name__, help="Make an artifact of another toolkit's model.")
