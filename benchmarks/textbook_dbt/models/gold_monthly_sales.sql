-- The usual changed_months model, written with care: one model, pruned by partition, and a hook
-- that deletes the groups which a recomputed month no longer has.
{{ config(
    materialized='incremental',
    incremental_strategy='merge',
    unique_key=['pharmacy_id', 'month'],
    post_hook="
        merge into {{ this }} as gold
        using (select month, max(silver_version) as newest from {{ this }} group by month) as months
        on gold.month = months.month and gold.silver_version < months.newest
        when matched then delete
    ",
) }}

{% set silver = source('silver', 'silver_tickets') %}
{% set version, months = 0, [] %}

{% if is_incremental() %}
    {% set saved = run_query('select max(silver_version) from ' ~ this)[0][0] | int %}
    {# The feed raises past its end. Spark skips the saved commit by the filter; DuckDB must ask. #}
    {% set first = [saved, 2] | max %}
    {% if target.type == 'duckdb' %}
        {% set history = run_query("select table_history('" ~ silver ~ "', 1)")[0][0] %}
        {% set first = [first, [saved + 1, fromjson(history)[0].version] | min] | max %}
    {% endif %}
    {% set changed_months = run_query(
        "select event_month, max(_commit_version) from table_changes('" ~ silver ~ "', "
        ~ first ~ ") where _commit_version > " ~ saved ~ " group by event_month"
    ) %}
    {% set months = changed_months.columns[0].values() %}
    {% set version = changed_months.columns[1].values() | max | default(saved) %}
{% endif %}

select pharmacy_id, event_month as month, sum(amount) as sales, {{ version }} as silver_version
from {{ silver }}
{% if is_incremental() %}
where event_month in ({% for month in months %}date '{{ month }}', {% endfor %}null)
{% endif %}
group by pharmacy_id, event_month
