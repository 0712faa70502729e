# Does a schedule, `inactive` or `unlink` do better than one window? Save these three logs in the working directory:
# Online Retail (Chen, Sain and Guo 2012), The Complete Journey (84.51°, from the package completejourney; one
# distributor calls it simulated), and Deskdrop (CI&T, published by Gabriel Moreira).
datasets:
  online-retail:
    interactions: online_retail.csv.gz
    columns: {user: CustomerID, item: StockCode, timestamp: InvoiceDate}
    where: {Quantity: {above: 0}}
    missing_ids: drop
  groceries:
    interactions: transactions.parquet
    columns: {user: household_id, item: product_id, timestamp: transaction_timestamp}
    where: {quantity: {above: 0}}
  deskdrop:
    interactions: users_interactions.csv.gz
    columns: {user: personId, item: contentId}
studies:
  schedules-news:
    datasets: [deskdrop]
    protocol:
      cutoff: [2016-08-02, 2016-08-30, 2016-09-27, 2016-10-25, 2016-11-22, 2016-12-20, 2017-01-17, 2017-02-14]
      horizon_days: 14
      keep_candidates: false
    interventions:
      window: {days: [14, 60]}
      inactive: {days: 30}
      unlink: {days: 14}
      schedule:
        rules:
          - window: {days: 7, only: {eventType: VIEW}}
          - inactive: {days: 90}
    models: {blend: {}}
  # The two shops have one kind of event, so their schedules delete small orders and discounted purchases sooner.
  schedules-retail:
    datasets: [online-retail]
    protocol:
      cutoff: [2011-05-13, 2011-06-10, 2011-07-08, 2011-08-05, 2011-09-02, 2011-09-30, 2011-10-28, 2011-11-25]
      horizon_days: 14
      exclude_seen: none
      keep_candidates: false
    interventions:
      window: {days: [60, 120, 180]}
      inactive: {days: 90}
      unlink: {days: 60}
      schedule:
        rules:
          - window: {days: 30, only: {Quantity: {at_most: 3}}}
          - inactive: {days: 180}
    models: {blend: {}}
  schedules-groceries:
    datasets: [groceries]
    protocol:
      cutoff: [2017-06-05, 2017-07-03, 2017-07-31, 2017-08-28, 2017-09-25, 2017-10-23, 2017-11-20, 2017-12-18]
      horizon_days: 14
      exclude_seen: none
      keep_candidates: false
    interventions:
      window: {days: [60, 120]}
      inactive: {days: 30}
      unlink: {days: 60}
      schedule:
        rules:
          - window: {days: 30, only: {retail_disc: {above: 0}}}
          - inactive: {days: 180}
    models: {blend: {}}
