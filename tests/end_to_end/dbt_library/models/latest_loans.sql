{{ config(materialized='incremental', file_format='delta', incremental_strategy='merge', unique_key='book_id') }}
select book_id, max(lent_on) as lent_on from {{ ref('loans') }}
{% if is_incremental() %} where lent_on > (select max(lent_on) from {{ this }}) {% endif %}
group by book_id
