repo:
  namespace: marsilea
  api: v2.0
