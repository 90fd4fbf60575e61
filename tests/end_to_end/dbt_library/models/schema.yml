models:
  - name: titled_loans
    columns:
      - name: id
        data_tests: [unique, not_null]
  - name: fees
    description: Each genre's fees.
    columns:
      - name: loans
        description: How many there were.
        data_tests: [not_null]
  - name: months
    description: Loans by month.
    columns:
      - name: month
        description: Its first day.
        data_tests: [unique]
  - name: stock
    columns:
      - name: id
        data_tests:
          - relationships: {arguments: {to: ref('books'), field: id}}

unit_tests:
  - name: a_missing_fee_counts_as_none
    model: titled_loans
    given:
      - input: ref('loans')
        rows: [{book_id: 7, lent_on: 2024-03-01}, {book_id: 7, fee: 2.5}]
      - input: ref('books')
        format: csv
        rows: |
          id,title
          7,1984
    expect:
      rows: [{title: "1984", fee: 0, lent_on: 2024-03-01}, {title: "1984", fee: 2.5, lent_on: null}]

exposures:
  - name: front_desk
    type: dashboard
    owner: {name: Library team}
    depends_on: [ref('fees')]
