"""The built-in methods by name. They are import paths, so that adding one reruns no other."""

INTERVENTIONS = {
    "random": "recaudit.interventions.random:Random",
    "most_recent": "recaudit.interventions.most_recent:MostRecent",
    "most_favorite": "recaudit.interventions.most_favorite:MostFavorite",
    "least_favorite": "recaudit.interventions.least_favorite:LeastFavorite",
    "most_rated": "recaudit.interventions.most_rated:MostRated",
    "most_characteristic": "recaudit.interventions.most_characteristic:MostCharacteristic",
    "highest_variance": "recaudit.interventions.highest_variance:HighestVariance",
    "relabel": "recaudit.interventions.relabel:Relabel",
    "oversample": "recaudit.interventions.oversample:Oversample",
    "undersample": "recaudit.interventions.undersample:Undersample",
}

MODELS = {
    "userknn": "recaudit.models.userknn:UserKNN",
    "bpr": "recaudit.models.bpr:BPR",
    "ease": "recaudit.models.ease:Ease",
    "multivae": "recaudit.models.multivae:MultiVAE",
    "lightgcn": "recaudit.models.lightgcn:LightGCN",
    "pop": "recaudit.models.pop:Pop",
    "random": "recaudit.models.random:Random",
}

RECBOLE = "recaudit.models.general:General"

RERANKERS = {
    "fair": "recaudit.rerankers.fair:Fair",
    "calibration": "recaudit.rerankers.calibration:Calibration",
    "quota": "recaudit.rerankers.quota:Quota",
    "equity": "recaudit.rerankers.equity:Equity",
}
