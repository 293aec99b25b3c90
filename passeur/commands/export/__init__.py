from passeur.groups import PackageGroup

command = PackageGroup(__name__, help="Write a model in another toolkit's formats.")
