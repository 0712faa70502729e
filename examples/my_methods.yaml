# Run from this folder, where my_methods.py is: recaudit run --configfile my_methods.yaml
studies:
  my-methods:
    datasets: [ml-100k]
    interventions:
      drop-rare: {class: my_methods:DropRareItems, fewest: 10}
    models:
      shared-users: {class: my_methods:SharedUsers, damping: [0.3, 0.6]}
    rerankers:
      tail-first: {class: my_methods:TailFirst, places: 10}
