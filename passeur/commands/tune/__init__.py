from passeur.groups import PackageGroup

command = PackageGroup(__name__, help="Find the feature weights that give the best BLEU on a dev set.")
