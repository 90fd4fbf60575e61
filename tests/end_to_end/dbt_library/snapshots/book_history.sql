{% snapshot book_history %}
{{ config(target_schema=target.schema, file_format='delta', unique_key='id', strategy='check', check_cols=['title']) }}
select id, title from {{ ref('books') }}
{% endsnapshot %}
