{{ config(materialized='table', tblproperties={'mlv.materialized': var('materialized', true)}) }}
select genre, count(*) as loans, sum(fee) * {{ var('factor', 1) }} as fees from {{ ref('titled_loans') }} group by genre
