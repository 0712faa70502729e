# Does `most_useful` carry over to other data, and to predicting the future?
# online_retail.yaml says where online_retail.csv.gz comes from, and papers.yaml how to make sample_2500_users.tsv.gz.
# Both go into the working directory.
datasets:
  ambar-sample:
    interactions: sample_2500_users.tsv.gz
    columns: {user: user_id, item: track_id}
  online-retail:
    interactions: online_retail.csv.gz
    columns: {user: CustomerID, item: StockCode, timestamp: InvoiceDate}
    where: {Quantity: {above: 0}}
    missing_ids: drop
studies:
  useful-ambar:
    datasets: [ambar-sample]
    protocol: {minimizing_share: 0.3}
    interventions:
      most_useful: {n: 15}
      most_rated: {n: 15}
      random: {n: 15}
    models:
      ease: {l2: 100}
  useful-retail:
    datasets: [online-retail]
    protocol: {cutoff: 2011-10-10, horizon_days: 30}
    interventions:
      most_useful: {n: 15}
      most_rated: {n: 15}
      most_recent: {n: 15}
    models:
      ease: {l2: 200}
