{{ config(enabled=target.name.startswith('fabric'), materialized='materialized_lake_view', mlv_on_demand=true,
          mlv_constraints=[{'name': 'large', 'expression': 'fee > 1', 'on_mismatch': 'DROP'}]) }}
select id, fee from {{ ref('loans') }}
