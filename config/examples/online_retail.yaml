# How many days of a shop's invoices does its recommender need?
# The data is Online Retail (Chen, Sain and Guo 2012), from the UCI Machine Learning Repository. Save it as
# online_retail.csv.gz in the working directory, or give the spreadsheet's name below.
datasets:
  online-retail:
    interactions: online_retail.csv.gz
    columns: {user: CustomerID, item: StockCode, timestamp: InvoiceDate}
    where: {Quantity: {above: 0}}
    missing_ids: drop
studies:
  online-retail:
    datasets: [online-retail]
    protocol:
      cutoff: [2011-05-13, 2011-06-10, 2011-07-08, 2011-08-05, 2011-09-02, 2011-09-30, 2011-10-28, 2011-11-25]
      horizon_days: 14
      exclude_seen: none
      keep_candidates: false
    interventions:
      window: {days: [3, 7, 14, 30, 45, 60, 90, 120, 180]}
    models:
      blend: {}
