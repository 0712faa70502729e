"""The built-in classes by name. They are import paths, so that adding one reruns no other."""

SPLITTERS = {
    "shares": "recaudit.splitters.shares:Shares",
    "holdout": "recaudit.splitters.holdout:Holdout",
}

INTERVENTIONS = {
    "random": "recaudit.interventions.random:Random",
    "most_recent": "recaudit.interventions.most_recent:MostRecent",
    "most_favorite": "recaudit.interventions.most_favorite:MostFavorite",
    "least_favorite": "recaudit.interventions.least_favorite:LeastFavorite",
    "most_rated": "recaudit.interventions.most_rated:MostRated",
    "most_characteristic": "recaudit.interventions.most_characteristic:MostCharacteristic",
    "highest_variance": "recaudit.interventions.highest_variance:HighestVariance",
    "most_useful": "recaudit.interventions.most_useful:MostUseful",
    "least_revealing": "recaudit.interventions.least_revealing:LeastRevealing",
    "window": "recaudit.interventions.window:Window",
    "inactive": "recaudit.interventions.inactive:Inactive",
    "schedule": "recaudit.interventions.schedule:Schedule",
    "unlink": "recaudit.interventions.unlink:Unlink",
    "without_ratings": "recaudit.interventions.without_ratings:WithoutRatings",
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
    "ials": "recaudit.models.ials:IALS",
    "sasrec": "recaudit.models.sasrec:SASRec",
    "itemknn": "recaudit.models.itemknn:ItemKNN",
    "rp3beta": "recaudit.models.rp3beta:RP3beta",
    "blend": "recaudit.models.blend:Blend",
    "again": "recaudit.models.again:Again",
    "trending": "recaudit.models.trending:Trending",
    "pop": "recaudit.models.pop:Pop",
    "random": "recaudit.models.random:Random",
}

RECBOLE = "recaudit.models.general:General"

COMMAND = "recaudit.models.command:Command"

RERANKERS = {
    "fair": "recaudit.rerankers.fair:Fair",
    "calibration": "recaudit.rerankers.calibration:Calibration",
    "quota": "recaudit.rerankers.quota:Quota",
    "equity": "recaudit.rerankers.equity:Equity",
    "balance": "recaudit.rerankers.balance:Balance",
    "pmmf": "recaudit.rerankers.pmmf:PMMF",
    "min_regularizer": "recaudit.rerankers.min_regularizer:MinRegularizer",
    "fairrec": "recaudit.rerankers.fairrec:FairRec",
    "cpfair": "recaudit.rerankers.cpfair:CPFair",
    "elastic": "recaudit.rerankers.elastic:Elastic",
    "xquad": "recaudit.rerankers.xquad:XQuAD",
    "detconstsort": "recaudit.rerankers.detconstsort:DetConstSort",
    "mmr": "recaudit.rerankers.mmr:MMR",
}

# Every study measures all of these, and metrics.csv has them in this order.
METRICS = {
    "precision": "recaudit.metrics.accuracy:Precision",
    "recall": "recaudit.metrics.accuracy:Recall",
    "hit": "recaudit.metrics.accuracy:Hit",
    "map": "recaudit.metrics.accuracy:MeanAveragePrecision",
    "mrr": "recaudit.metrics.accuracy:ReciprocalRank",
    "ndcg": "recaudit.metrics.accuracy:NDCG",
    "ndcg_kept": "recaudit.metrics.accuracy:NDCGKept",
    "ndcg_history": "recaudit.metrics.accuracy:NDCGHistory",
    "ndcg_held": "recaudit.metrics.accuracy:NDCGHeld",
    "repeats": "recaudit.metrics.accuracy:Repeats",
    "ugf_ndcg": "recaudit.metrics.users:NDCGGap",
    "ugf_coverage": "recaudit.metrics.users:CoverageGap",
    "ndcg_ratio": "recaudit.metrics.users:NDCGRatio",
    "miscalibration": "recaudit.metrics.users:Miscalibration",
    "mad": "recaudit.metrics.users:MeanAbsoluteDifference",
    "rsp": "recaudit.metrics.providers:StatisticalParity",
    "coverage": "recaudit.metrics.providers:Coverage",
    "gini": "recaudit.metrics.providers:Gini",
    "popularity": "recaudit.metrics.providers:Popularity",
    "entropy": "recaudit.metrics.providers:Entropy",
    "tail": "recaudit.metrics.providers:TailShare",
    "reo": "recaudit.metrics.providers:EqualOpportunity",
    "exposure_gini": "recaudit.metrics.providers:ExposureGini",
    "provider_gini": "recaudit.metrics.providers:ProviderGini",
    "provider_coverage": "recaudit.metrics.providers:ProviderCoverage",
    "provider_floor": "recaudit.metrics.providers:ProviderFloor",
    "novelty": "recaudit.metrics.variety:Novelty",
    "diversity": "recaudit.metrics.variety:Diversity",
    "leak_auc_lists": "recaudit.metrics.privacy:LeakFromLists",
}

# A study in which repeats count measures this too.
NEW_ITEMS = {"ndcg_new": "recaudit.metrics.accuracy:NDCGNew"}

# Each is a folder. A report has them in this order, each only if the study gives it something to say or to show.
SECTIONS = {
    "paper": "recaudit.sections.paper",
    "models": "recaudit.questions.models",
    "budget": "recaudit.questions.budget",
    "privacy": "recaudit.questions.privacy",
    "trade_offs": "recaudit.questions.trade_offs",
    "league": "recaudit.questions.league",
    "groups": "recaudit.questions.groups",
    "limits": "recaudit.questions.limits",
    "exposure": "recaudit.sections.exposure",
    "papers": "recaudit.replication",
    "audit": "recaudit.questions.audit",
}
