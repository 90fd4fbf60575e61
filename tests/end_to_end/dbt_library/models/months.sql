{{ config(materialized='table', file_format='delta', tblproperties={'mlv.materialized': var('materialized', true)}) }}
select trunc(lent_on, 'month') as month, count(*) as loans from {{ ref('loans') }} group by 1
