{{ config(materialized='table') }}
select id, title from {{ ref('books') }} where in_print
